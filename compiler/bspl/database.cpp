#include "compiler/bspl/database.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <sqlite3.h>

#include <algorithm>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

constexpr int steps_per_report = 1000;
/// What starting a run costs, in steps.
constexpr std::size_t steps_per_run = 200;

/// Quotes an SQL identifier. No name in a spec has a quote, so nothing needs escaping. Nor has any
/// a blank, so our own names, which have one, cannot clash with them.
std::string sql_name(std::string_view name) { return concat("\"", name, "\""); }

void bind_all(sqlite3_stmt* statement, int first, std::span<const gt::Value> values) {
  for (int at = first; const gt::Value& value : values) {
    if (value.type() == gt::Value::Type::string) {
      const std::string_view text = value.string();
      sqlite3_bind_text64(statement, at, text.empty() ? "" : text.data(), text.size(),
                          SQLITE_STATIC, SQLITE_UTF8);
    } else if (value.type() == gt::Value::Type::floating) {
      sqlite3_bind_double(statement, at, value.floating());
    } else if (value.type() == gt::Value::Type::absent) {
      sqlite3_bind_null(statement, at);
    } else {
      sqlite3_bind_int64(statement, at, value.integer());
    }
    ++at;
  }
}

Database::Cell cell_at(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
      return std::nullopt;
    case SQLITE_INTEGER:
      return std::int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT:
      return sqlite3_column_double(statement, column);
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      return valid_utf8({bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, column))});
  }
}

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(const Protocol& protocol, const Schema& schema)
    : attachment_(schema.query.value()) {
  if (attachment_.text.size() > max_query_bytes)
    throw TooLarge(concat("the query is longer than ", counted(max_query_bytes, "byte")),
                   "shorten it", {{schema.span}});
  query_ = read_query(protocol, schema);
  renew();
  open();
  for (const Query::Table& table : query_.tables) create(table);
  own_columns_ = sqlite3_column_count(prepare(query_.written, /*is_as_written=*/true).get());
  extended_ = prepare(query_.extended);
  if (!query_.of_nothing.empty()) of_nothing_ = prepare(query_.of_nothing);
  // Run everything in one transaction that never ends, so that no insertion pays for a commit.
  step(prepare("begin").get());
}

void Database::open() {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw std::bad_alloc();
  // By default, SQLite would take a misspelt column in double quotes for a string.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);  // NOLINT(*-vararg)
  sqlite3_exec(opened, "pragma temp_store = memory", nullptr, nullptr, nullptr);
  sqlite3_progress_handler(
      opened, steps_per_report,
      [](void* self) { return static_cast<Database*>(self)->is_spent() ? 1 : 0; }, this);
  sqlite3_create_function(
      opened, "sender has", 1, SQLITE_UTF8, this,
      [](sqlite3_context* context, int, sqlite3_value** row) {
        const auto* self = static_cast<Database*>(sqlite3_user_data(context));
        sqlite3_result_int(context, self->has_row_(sqlite3_value_int64(*row)) ? 1 : 0);
      },
      nullptr, nullptr);
}

/// Creates a table for all the rows of a message, and a view with the message's name, which is what
/// the query reads. The view filters the rows through `has_row_`.
void Database::create(const Query::Table& table) {
  const std::string rows = sql_name("all " + table.name);
  std::string columns = llvm::join(llvm::map_range(table.columns, sql_name), ", ");
  const std::string more = columns.empty() ? "" : ", " + columns;
  step(prepare(concat("create table ", rows, R"(("row id" integer primary key)", more, ")")).get());
  for (const std::string& key : table.keys)
    step(prepare(concat("create index ", sql_name(concat(table.name, " by ", key)), " on ", rows,
                        "(", sql_name(key), ")"))
             .get());
  step(prepare(concat("create view ", sql_name(table.name), " as select ",
                      columns.empty() ? "null" : columns, " from ", rows,
                      R"( where "sender has"("row id"))"))
           .get());
  std::string marks = "?";
  for (std::size_t i = 0; i < table.columns.size(); ++i) marks += ", ?";
  inserts_.push_back(prepare(concat("insert into ", rows, " values(", marks, ")")));
}

Database::Statement Database::prepare(const std::string& sql, bool is_as_written) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    throw Failure(compile_error(is_as_written));
  return Statement(statement);
}

Diagnostic Database::compile_error(bool is_as_written) const {
  std::string message = sqlite3_errmsg(connection_.get());
  // Newer versions of SQLite quote an unknown column, and ask whether a string was meant.
  if (llvm::StringRef name = message;
      name.consume_front("no such column: \"") && name.contains("\" - should this be"))
    message = concat("no such column: ", name.rsplit("\" - should this be").first);
  int offset = is_as_written ? sqlite3_error_offset(connection_.get()) : 0;
  std::string help = "a query is in SQLite's dialect, and a name with `-` needs double quotes";
  if (llvm::StringRef name = message; name.consume_front("no such table: ")) {
    offset = static_cast<int>(llvm::StringRef(query_.written).rfind(name));
    help = "each table is a message of this protocol";
  } else if (name.consume_front("no such column: ")) {
    std::vector<std::string> columns;
    for (const Query::Table& table : query_.tables) llvm::append_range(columns, table.columns);
    help = suggest(name, columns, "the columns are the parameters of the messages after `from`");
  } else if (!is_as_written) {
    help = "SQL ignores the case of names, so make them differ in more than that";
  }
  return query_error(attachment_, static_cast<std::size_t>(std::max(offset, 0)),
                     concat("the query does not compile: ", valid_utf8(message)), std::move(help));
}

void Database::renew() {
  steps_ = 0;
  memory_before_ = sqlite3_memory_used();
  start_ = std::chrono::steady_clock::now();
}

/// SQLite's progress handler. Returns true, which interrupts the query, once a limit is exceeded.
bool Database::is_spent() {
  steps_ += steps_per_report;
  if (steps_ > max_query_steps) {
    excess_ = concat("it takes more than ", counted(max_query_steps, "step"));
  } else if (sqlite3_memory_used() - memory_before_ > std::int64_t{max_query_memory}) {
    excess_ = concat("it takes more than ", max_query_memory / mebibyte, " MiB");
  } else if (std::chrono::steady_clock::now() - start_ > max_query_time) {
    excess_ = concat("it takes more than ", max_query_time.count(), " s");
  } else {
    return false;
  }
  return true;
}

/// Steps a statement, and returns whether it gave a row.
bool Database::step(sqlite3_stmt* statement) {
  const int status = sqlite3_step(statement);
  if (status == SQLITE_ROW || status == SQLITE_DONE) return status == SQLITE_ROW;
  throw Failure(Code::undecided, status == SQLITE_INTERRUPT
                                     ? excess_
                                     : valid_utf8(sqlite3_errmsg(connection_.get())));
}

void Database::insert(std::size_t table, RowId row, std::span<const gt::Value> cells) {
  sqlite3_stmt* statement = inserts_[table].get();
  const auto reset = llvm::make_scope_exit([&] { sqlite3_reset(statement); });
  renew();
  sqlite3_bind_int64(statement, 1, row);
  bind_all(statement, 2, cells);
  step(statement);
}

void Database::read_rows(sqlite3_stmt* statement, std::span<const gt::Value> arguments,
                         Result& result) {
  const auto reset = llvm::make_scope_exit([&] { sqlite3_reset(statement); });
  const int assigned = static_cast<int>(query_.assigned.size());
  for (const gt::Value& each : arguments) {
    if (each.string().size() > max_query_bytes)
      throw Failure(Code::undecided,
                    concat("a value is longer than ", counted(max_query_bytes, "byte")));
  }
  bind_all(statement, 1, arguments);
  while (step(statement)) {
    bool holds = true;
    for (int i = 0; i < own_columns_; ++i) holds &= sqlite3_column_double(statement, i) != 0;
    result.holds |= holds;
    for (int i = 0; i < assigned && !result.has_row; ++i)
      result.values.push_back(cell_at(statement, own_columns_ + i));
    if (query_.has_extreme) result.extremes.push_back(cell_at(statement, own_columns_ + assigned));
    result.has_row = true;
  }
}

Database::Result Database::run(std::span<const gt::Value> arguments,
                               llvm::function_ref<bool(RowId)> has_row) {
  const int longest = sqlite3_limit(connection_.get(), SQLITE_LIMIT_LENGTH, max_query_bytes);
  const auto restore = llvm::make_scope_exit(
      [&] { sqlite3_limit(connection_.get(), SQLITE_LIMIT_LENGTH, longest); });
  has_row_ = has_row;
  steps_ += steps_per_run;
  Result result;
  read_rows(extended_.get(), arguments, result);
  if (!result.has_row && of_nothing_) read_rows(of_nothing_.get(), arguments, result);
  return result;
}

}  // namespace gtc::bspl

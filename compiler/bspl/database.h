// A query attachment in SQLite, with the tables that it reads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compiler/bspl/query.h"
#include "compiler/model/expressions.h"
#include "runtime/gt/event.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace gtc::bspl {

class Database {
 public:
  using RowId = std::int64_t;
  /// Absent for SQL's null.
  using Cell = std::optional<Literal>;

  struct Result {
    /// Whether some row has every column true.
    bool holds = false;
    bool has_row = false;
    /// For each of Query::assigned, in the first row.
    std::vector<Cell> values = {};
    /// With Query::has_extreme: that of each row.
    std::vector<Cell> extremes = {};
  };

  /// Throws Failure, with the place, if the schema's query does not compile.
  Database(const Protocol& protocol, const Schema& schema);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const Query& query() const { return query_; }

  void insert(std::size_t table, RowId row, std::span<const gt::Value> cells);

  /// Gives the runs that follow one budget of steps, memory and time between them.
  void renew();

  /// The query sees just the rows that `has_row` says yes to, and the same answers make it ask the
  /// same questions. Throws Failure if the budget is spent, or SQLite fails.
  Result run(std::span<const gt::Value> arguments, llvm::function_ref<bool(RowId)> has_row);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  void open();
  void create(const Query::Table& table);
  Statement prepare(const std::string& sql, bool is_as_written = false);
  Diagnostic compile_error(bool is_as_written) const;
  bool is_spent();
  bool step(sqlite3_stmt* statement);
  void read_rows(sqlite3_stmt* statement, std::span<const gt::Value> arguments, Result& result);

  const Attachment& attachment_;
  Query query_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::vector<Statement> inserts_;
  Statement extended_;
  Statement of_nothing_;
  int own_columns_ = 0;
  std::size_t steps_ = 0;
  std::int64_t memory_before_ = 0;
  std::chrono::steady_clock::time_point start_;
  /// Which of those ran out.
  std::string excess_;
  llvm::function_ref<bool(RowId)> has_row_;
};

}  // namespace gtc::bspl

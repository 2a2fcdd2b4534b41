// Runs the query attachment of a Splee message in SQLite.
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

/// An in-memory database for one query, with a table for each message that the query names. The
/// tables hold the rows of all emissions, and each run of the query chooses which rows it sees,
/// since a sender may have received only some of them.
class Database {
 public:
  using RowId = std::int64_t;
  /// A value of a result. It is empty for SQL's null.
  using Cell = std::optional<Literal>;

  struct Result {
    /// Whether some row has all the query's own columns true.
    bool holds = false;
    bool has_row = false;
    /// The value that the first row gives to each parameter of Query::assigned.
    std::vector<Cell> values = {};
    /// If Query::has_extreme, the value of the extreme in each row.
    std::vector<Cell> extremes = {};
  };

  /// Compiles the query of `schema`, which must have one. Throws Failure, with the place, if it
  /// does not compile.
  Database(const Protocol& protocol, const Schema& schema);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const Query& query() const { return query_; }

  /// Adds a row to the table at position `table` of Query::tables. `row` is a new id, by which
  /// run() asks about the row. This also renews the budget.
  void insert(std::size_t table, RowId row, std::span<const gt::Value> cells);

  /// Starts a new budget of steps, memory and time, which the following runs share.
  void renew();

  /// Runs the query with the values of Query::arguments. It sees only the rows for which `has_row`
  /// returns true. Runs are deterministic: given the same answers, it asks about the same rows in
  /// the same order. Throws Failure if the budget is spent or SQLite fails.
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
  /// The number of columns in the query as it was written.
  int own_columns_ = 0;
  std::size_t steps_ = 0;
  std::int64_t memory_before_ = 0;
  std::chrono::steady_clock::time_point start_;
  /// Says which limit was exceeded, for the error.
  std::string excess_;
  llvm::function_ref<bool(RowId)> has_row_;
};

}  // namespace gtc::bspl

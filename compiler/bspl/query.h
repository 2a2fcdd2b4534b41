// Reads the text of a query attachment, and derives the SQL that is run for it. This only splits
// the text into tokens and clauses. SQLite does the parsing.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

/// A query's SQL, and what the monitor needs to know about its form.
struct Query {
  /// A table that the query may read. It has a row for each emission of the messages with one name.
  struct Table {
    std::string name;
    std::vector<std::string> columns = {};
    /// The columns that are key parameters, each of which gets an index.
    std::vector<std::string> keys = {};
    /// For each schema of that name, the parameter that fills each column, by the column's
    /// position.
    std::map<SchemaId, std::map<std::size_t, ParameterId>> schemas = {};
  };

  /// The query with `?N` in place of each `this.x`, and blanks in place of comments. Every byte
  /// keeps its offset, so SQLite's errors can be located in the spec.
  std::string written;
  /// `written` with extra columns: the value for each of `assigned`, and then the extreme if
  /// `has_extreme`.
  std::string extended = {};
  /// `extended` over no rows and without its `group by`, which gives one row of aggregates such as
  /// a count of 0. It is run when a grouped query gives no row. It is empty for other queries.
  std::string of_nothing = {};

  /// The parameters whose values are bound to `?1`, `?2` and so on.
  std::vector<ParameterId> arguments = {};
  /// The parameter x of each `this.x = ...` among the query's columns.
  std::vector<ParameterId> assigned = {};
  std::vector<Table> tables = {};
  /// The parameters x, sorted, for which every row that counts has `x = this.x`. This is known only
  /// of a query that reads one table and has no subquery.
  std::vector<ParameterId> matched = {};

  /// Set if the query only picks among rows, and does not combine them. Any row of its result can
  /// then be had from this many rows of the table, which bounds the monitor's search.
  std::optional<std::size_t> deciding_rows = {};
  /// Whether the query picks its row by a single `max`, `min` or `order by`. The value that it
  /// picks by is the *extreme*, and several rows can tie for it.
  bool has_extreme = false;
};

/// Reads the query of `schema`, which must have one. Throws Failure if it is not a single `select`,
/// has SQL variables, depends on chance or the time, or names a `this.x` that the message lacks.
/// Other errors are left to SQLite.
Query read_query(const Protocol& protocol, const Schema& schema);

/// Returns an error that marks the token at byte `offset` of the query.
Diagnostic query_error(const Attachment& attachment, std::size_t offset, std::string message,
                       std::string help);

}  // namespace gtc::bspl

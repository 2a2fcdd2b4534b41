// From a query attachment's text to the SQL that is run for it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

struct Query {
  /// The messages of one name.
  struct Table {
    std::string name;
    std::vector<std::string> columns = {};
    /// The columns that are worth an index.
    std::vector<std::string> keys = {};
    /// Each message's parameters, by their columns.
    std::map<SchemaId, std::map<std::size_t, ParameterId>> schemas = {};
  };

  /// With `?N` for each `this.x`, and otherwise as it is written, byte for byte.
  std::string written;
  /// The same with further columns: one for each of `assigned`, and then any extreme.
  std::string extended = {};
  /// That, over no rows. Empty unless it stands in for a result with no group.
  std::string of_nothing = {};

  /// For `?1` and so on.
  std::vector<ParameterId> arguments = {};
  /// The x of each `this.x = ...` in its columns.
  std::vector<ParameterId> assigned = {};
  std::vector<Table> tables = {};
  /// The parameters x, sorted, for which every row that counts has `x = this.x`. This is known only
  /// of a query that reads one table and has no subquery.
  std::vector<ParameterId> matched = {};

  /// If it only picks among rows: so many are enough to give any row that more of them give.
  std::optional<std::size_t> deciding_rows = {};
  /// Whether it picks by one `max`, `min` or `order by`, which several rows can tie for.
  bool has_extreme = false;
};

/// Throws Failure if it is not one `select`, or `this` has no such parameter. SQLite finds the
/// rest.
Query read_query(const Protocol& protocol, const Schema& schema);

/// The error for the word at `offset` of the query.
Diagnostic query_error(const Attachment& attachment, std::size_t offset, std::string message,
                       std::string help);

}  // namespace gtc::bspl

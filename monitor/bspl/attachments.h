// Whether an emission is what its query gives, over the messages that its sender could have had.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "compiler/bspl/database.h"
#include "monitor/bspl/knowledge.h"
#include "monitor/log/record.h"

namespace gtc::bspl {

/// The values of the current record. A set has its members in order.
struct Values {
  IdVector<ParameterId, monitor::Cell> cells;
  /// The separator of the record's table, which decides whether `1,5` is a number.
  char separator = ',';
};

/// Runs the queries that are attached to messages, over tables of the accepted emissions.
class Attachments {
 public:
  struct Answer {
    bool holds = false;
    /// The messages that must not have arrived for the query to hold.
    std::vector<const Emission*> in_transit = {};
    /// What the query gives over all that the sender could have had, if it does not hold over that.
    std::vector<std::pair<ParameterId, Database::Cell>> values = {};
    bool has_row = true;
  };

  explicit Attachments(const Protocol& protocol);

  /// Makes the emission a row in the tables that have its message.
  void add(const Emission& emission, const Values& values);

  /// `sender` must have no unmet condition. Throws Failure if there is no answer.
  Answer check(const Schema& schema, const Values& values, const Knowledge& sender);

  /// Whether the schema has a query that gives the parameter its value when there are no rows.
  /// Throws Failure if there is no answer.
  bool is_default(const Schema& schema, ParameterId parameter, const Values& values);

 private:
  class Search;

  std::vector<gt::Value> arguments(const Query& query, const Values& values);
  gt::Value value_of(ParameterId parameter, const Values& values);

  const Protocol& protocol_;
  std::map<const Schema*, std::unique_ptr<Database>> databases_;
  /// For each schema, the databases that have its messages, and the number of the table in each.
  std::vector<std::vector<std::pair<Database*, std::size_t>>> tables_;
  std::vector<const Emission*> rows_;
  /// The texts that the current values point to.
  llvm::BumpPtrAllocator texts_;
};

}  // namespace gtc::bspl

// Estimates how far the data of a state is from letting a conversation end: the events that its
// open branches still need, and how nearly its guards hold.
#pragma once

#include <vector>

#include "compiler/data/keyed_branches.h"

namespace gtc::monitor {

/// 0 if the guard holds, and otherwise a number that shrinks as the values come nearer to meeting
/// it, as in search-based testing. It grows slowly, so that one guard never outweighs many events.
/// The tests of branches' states count as met.
double guard_distance(const Expressions& expressions, Evaluator& evaluator, ExprId guard);

class BranchDistances {
 public:
  explicit BranchDistances(const Protocol& protocol);

  /// The events that all the branches need in order to end, with the distances of their next
  /// guards.
  double total(const Valuation& values) const;

 private:
  double of_branch(const KeyedBranch& branch, const Valuation& values) const;

  const Protocol& protocol_;
  /// For each state of each `each`, the fewest events to one that may end.
  IdVector<EachId, std::vector<double>> events_;
};

}  // namespace gtc::monitor

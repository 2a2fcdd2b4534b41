// What the labels of a protocol with data mean, for the analyses that reason about them.
#pragma once

#include <map>
#include <utility>

#include "compiler/branches/packed_system.h"
#include "compiler/model/examples.h"
#include "compiler/solver/solver.h"

namespace gtc {

class Conditions {
 public:
  Conditions(PackedSystem& packed, const Budget& budget)
      : system(packed),
        protocol(packed.protocol()),
        expressions(protocol.expressions),
        examples(protocol, packed.alphabet()),
        solver(protocol, budget) {}

  Label label(LabelId id) const { return system.labels()[id]; }
  const Assignments& assignments(LabelId id) const {
    return expressions[label(id).action].assignments;
  }

  /// What holds of the variables and the event whenever a label is taken.
  ExprId of(Label taken) const {
    return expressions.all({expressions.condition(taken.action), examples.domain(taken.symbol)});
  }

  /// The values of the variables with which some event meets a condition.
  ExprId for_some_event(ExprId condition) {
    if (const auto known = enabled_.find(condition); known != enabled_.end()) return known->second;
    const ExprId found =
        solver.eliminate(condition, [](const Expr& leaf) { return leaf.reads_event; });
    return enabled_[condition] = found;
  }
  ExprId enabled(Label taken) { return for_some_event(of(taken)); }

  PackedSystem& system;
  const Protocol& protocol;
  Expressions& expressions;
  const Examples examples;
  Solver solver;

 private:
  std::map<ExprId, ExprId> enabled_;
};

}  // namespace gtc

// Computes, for each state, the values of the variables with which a goal can still be reached.
#pragma once

#include <set>

#include "compiler/automata/predecessors.h"
#include "compiler/data/reachability.h"

namespace gtc {

/// A least fixed point, computed backwards from the goal. Each call of grow() carries the
/// conditions back over at least one more edge.
///
/// Without data, the constructor finds the fixed point. With data it may never be reached: before a
/// counter's bound, each round adds one more value. Until is_settled(), the conditions are
/// under-approximations: values that meet them can reach the goal, and others may too.
class BackwardReachability {
 public:
  /// `goal` gives, for each state, the condition under which it is a goal. `known` is an invariant,
  /// and the result says nothing about values that violate it.
  BackwardReachability(Conditions& conditions, const Automaton& graph,
                       const Predecessors& predecessors, ExprId known, Reachability::Goal goal);

  /// The condition under which the goal is known to be reachable from `state`.
  ExprId of(StateId state) const { return values_[state]; }
  bool is_settled() const { return grown_.empty(); }
  /// Runs one more round. Throws Undecided.
  void grow();

 private:
  void carry_back(StateId source, Edge edge);

  Conditions& conditions_;
  const Automaton& graph_;
  const Predecessors& predecessors_;
  ExprId known_;
  IdVector<StateId, ExprId> values_;
  /// The states whose conditions have grown since they were last carried back to their
  /// predecessors.
  std::set<StateId> grown_;
};

}  // namespace gtc

// With which values each state can still get to a goal.
#pragma once

#include <set>

#include "compiler/automata/predecessors.h"
#include "compiler/data/reachability.h"

namespace gtc {

/// It grows from the goal, by a step or more in each round. Without data it starts out settled.
/// With data it may never settle, and is then too small.
class BackwardReachability {
 public:
  /// `goal` gives the values with which a state has got there. Only those that meet `known` count.
  BackwardReachability(Conditions& conditions, const Automaton& graph,
                       const Predecessors& predecessors, ExprId known, Reachability::Goal goal);

  ExprId of(StateId state) const { return values_[state]; }
  bool is_settled() const { return grown_.empty(); }
  /// Throws Undecided.
  void grow();

 private:
  void carry_back(StateId source, Edge edge);

  Conditions& conditions_;
  const Automaton& graph_;
  const Predecessors& predecessors_;
  ExprId known_;
  IdVector<StateId, ExprId> values_;
  /// Since their predecessors last heard.
  std::set<StateId> grown_;
};

}  // namespace gtc

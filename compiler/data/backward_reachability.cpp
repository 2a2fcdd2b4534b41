#include "compiler/data/backward_reachability.h"

namespace gtc {

BackwardReachability::BackwardReachability(Conditions& conditions, const Automaton& graph,
                                           const Predecessors& predecessors, ExprId known,
                                           Reachability::Goal goal)
    : conditions_(conditions), graph_(graph), predecessors_(predecessors), known_(known) {
  if (!conditions.system.has_data()) {
    for (const bool leads_on :
         predecessors.leading_to([&](StateId state) { return goal(state) == ExprId::yes; }))
      values_.add(leads_on ? ExprId::yes : ExprId::no);
    return;
  }
  for (const StateId state : graph.states()) {
    values_.add(goal(state));
    if (values_[state] != ExprId::no) grown_.insert(state);
  }
}

// States are visited from the highest number down. Most edges lead to higher numbers, so one round
// usually carries a condition all the way back to the start.
void BackwardReachability::grow() {
  for (auto next = grown_.end(); next != grown_.begin();) {
    const StateId target = *std::prev(next);
    grown_.erase(target);
    for (const StateId source : predecessors_.of(target)) {
      for (const Edge edge : graph_.edges(source)) {
        if (edge.target == target) carry_back(source, edge);
      }
    }
    next = grown_.lower_bound(target);
  }
}

/// Adds to the condition of `source` the values with which `edge` leads into the condition of its
/// target.
void BackwardReachability::carry_back(StateId source, Edge edge) {
  Expressions& expressions = conditions_.expressions;
  ExprId& own = values_[source];
  if (own == ExprId::yes) return;
  const ExprId before = conditions_.for_some_event(expressions.all(
      {conditions_.of(conditions_.label(edge.label)),
       expressions.after(conditions_.assignments(edge.label), values_[edge.target])}));
  if (conditions_.solver.entails(expressions.all({known_, before}), own)) return;
  own = conditions_.solver.simplify(expressions.any({own, before}));
  grown_.insert(source);
}

}  // namespace gtc

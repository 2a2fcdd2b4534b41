#include "compiler/data/contract.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/data/propagation.h"

namespace gtc {
namespace {

bool is_local(const Protocol& protocol, const Expr& variable) {
  return protocol.variables[id_at<VariableId>(variable.number)].is_local;
}

/// Throws Undecided.
Postcondition propagated(Conditions& conditions, const Automaton& graph, ExprId start) {
  Expressions& expressions = conditions.expressions;
  ReachedValues reached = propagate(conditions, graph, start, Wording::as_written);
  llvm::SmallVector<ExprId> ends;
  for (const StateId state : graph.states())
    ends.push_back(
        expressions.all({reached.of[state], conditions.system.ending(graph.finality(state))}));
  const ExprId outside = eliminate_or_drop(
      conditions, expressions.any(ends),
      [&](const Expr& leaf) { return is_local(conditions.protocol, leaf); }, reached.is_exact);
  const ExprId condition = conditions.solver.simplify(outside);
  return {condition, reached.is_exact || condition == ExprId::no};
}

}  // namespace

ExprId precondition(Conditions& conditions, const Automaton& graph) {
  llvm::SmallVector<ExprId> ways{conditions.system.ending(graph.finality(Automaton::initial))};
  for (const Edge edge : graph.edges(Automaton::initial))
    ways.push_back(conditions.enabled(conditions.label(edge.label)));
  return conditions.solver.simplify(conditions.expressions.any(ways));
}

Postcondition postcondition(Conditions& conditions, const Automaton& graph, ExprId start) {
  try {
    return propagated(conditions, graph, start);
  } catch (const Undecided&) {
    conditions.solver.renew();
  }
  // The solver gave up. Keep the conjuncts of `start` whose variables are not local and are never
  // assigned, since those still hold at the end.
  Expressions& expressions = conditions.expressions;
  llvm::SmallVector<ExprId> kept = expressions.conjuncts(start);
  for (const Label label : conditions.system.labels()) {
    llvm::erase_if(kept, [&](ExprId fact) {
      return expressions.after(expressions[label.action].assignments, fact) != fact;
    });
  }
  llvm::erase_if(kept, [&](ExprId fact) {
    return expressions.has_leaf(
        fact, [&](const Expr& leaf) { return is_local(conditions.protocol, leaf); });
  });
  return {expressions.all(kept), false};
}

}  // namespace gtc

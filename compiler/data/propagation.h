// Computes the values with which each state is reached, by carrying conditions forward through the
// strongly connected components of a graph in topological order.
//
// A loop may not reach a fixed point in a few rounds. It is then approximated by predicate
// abstraction: from a set of candidate facts, each state keeps those that hold in every round.
#pragma once

#include "compiler/data/conditions.h"

namespace gtc {

struct ReachedValues {
  /// For each state, a condition that the variables meet whenever a run is there.
  IdVector<StateId, ExprId> of;
  /// Whether all the values that meet it are those of some run.
  bool is_exact;
};

/// Conditions that people will read keep the spec's comparisons. Others are quicker to compute.
enum class Wording : std::uint8_t { as_written, any };

/// Runs begin in the graph's first state, with values that meet `start`. Throws Undecided.
ReachedValues propagate(LabelConditions& conditions, const Automaton& graph, ExprId start,
                        Wording wording);

/// Eliminates the hidden leaves from `formula`. If the solver cannot, this drops the conjuncts that
/// mention them, and clears `is_exact`.
ExprId eliminate_or_drop(LabelConditions& conditions, ExprId formula,
                         llvm::function_ref<bool(const Expr&)> is_hidden, bool& is_exact);

}  // namespace gtc

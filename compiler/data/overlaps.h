// Determinism for protocols with data. Two transitions on one symbol conflict only if their
// conditions can hold together, so finding conflicts and removing them both need the solver.
#pragma once

#include <array>
#include <optional>

#include "compiler/automata/explore.h"
#include "compiler/data/conditions.h"

namespace gtc {

/// Two transitions from one state that the same event can take, with different results.
struct Overlap {
  StateId source;
  std::array<Edge, 2> edges;
  /// The condition on the variables and the event under which the conflict arises.
  ExprId condition;
  /// True if the two leave different values in the variables, and false if their targets are not
  /// equivalent.
  bool assignments_differ;
};

/// How merge_overlaps() treats several transitions that one event can take.
enum class Merging : std::uint8_t {
  /// Keeps them all.
  none,
  /// Keeps the first transition of each label. This is sound only if the graph has no conflicts.
  first,
  /// Runs the subset construction, with a transition for each combination of conditions that can
  /// hold together.
  subsets
};

/// Which conflicts to look for: all, or only those in which the assignments differ.
enum class Conflicts : std::uint8_t { all, of_assignments };

// In both functions, `known` is an invariant, and only values that meet it are considered. Both may
// throw Undecided.

/// Returns `graph` without the transitions that no event can take, and with the others merged as
/// `merging` says. The words of each new state are the numbers of the states of `graph` that it
/// stands for. Returns nothing if the subset construction would have to merge transitions whose
/// assignments differ.
std::optional<Exploration> merge_overlaps(Conditions& conditions, const Automaton& graph,
                                          ExprId known, Merging merging, const Budget& budget);

/// Calls `visit` for each conflict, in the order of the states, until it returns false. It does not
/// check whether any run reaches the conflict.
void visit_conflicts(Conditions& conditions, const Automaton& graph, ExprId known, Conflicts which,
                     llvm::function_ref<bool(const Overlap&)> visit);

}  // namespace gtc

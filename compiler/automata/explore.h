// The explorer, which turns any transition system into the graph of its reachable states.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "compiler/automata/automaton.h"
#include "compiler/automata/transition_system.h"
#include "compiler/support/limits.h"

namespace gtc {

/// What the explorer found.
struct Exploration {
  Automaton graph;
  /// The words of each state, by its number.
  WordTable states;
  /// The states in which one label has several targets, in order. The check for determinism decides
  /// whether those targets differ in behaviour.
  std::vector<StateId> candidate_conflicts;
};

/// Searches breadth first, and takes each state's successors in the order of their labels. Throws
/// TooLarge when the budget is spent.
///
/// With a `depth`, only the states that many edges from the start or fewer are in the graph. Their
/// edges may then lead to states that are not.
Exploration explore(TransitionSystem& system, const Budget& budget,
                    std::optional<std::size_t> depth = std::nullopt);

/// A final state, and a shortest trace to it.
struct Found {
  Trace trace;
  std::vector<Word> state;
};

/// Explores only until it finds a final state. Returns nothing if no final state is reachable.
std::optional<Found> search(TransitionSystem& system, const Budget& budget);

}  // namespace gtc

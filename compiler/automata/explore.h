// The one explorer: from a transition system to the graph of its reachable states.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "compiler/automata/automaton.h"
#include "compiler/automata/transition_system.h"
#include "compiler/support/limits.h"

namespace gtc {

struct Exploration {
  Automaton graph;
  /// The words of each state, by its number.
  WordTable states;
  /// In order, the states in which one label has several targets. Whether that matters is for an
  /// analysis to say.
  std::vector<StateId> candidate_conflicts;
};

/// Searches breadth first, and takes each state's successors in the order of their labels. Throws
/// TooLarge when the budget is spent.
///
/// With a `depth`, only the states that many edges from the start or fewer are in the graph. Their
/// edges may then lead to states that are not.
Exploration explore(TransitionSystem& system, const Budget& budget,
                    std::optional<std::size_t> depth = std::nullopt);

struct Found {
  Trace trace;
  std::vector<Word> state;
};

/// A shortest way to a final state. It explores no further than that.
std::optional<Found> search(TransitionSystem& system, const Budget& budget);

}  // namespace gtc

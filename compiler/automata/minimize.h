// Finds the equivalent states of a deterministic automaton, and merges them.
#pragma once

#include <cstddef>

#include "compiler/automata/automaton.h"

namespace gtc {

/// Classes of states, numbered in the order of their first members.
struct Partition {
  IdVector<StateId, StateId> class_of;
  std::size_t class_count = 0;
};

/// Groups the states of a deterministic automaton that have the same allowed traces and the same
/// complete ones. A missing edge differs from every edge, so a state that reaches no final state
/// is not dropped. O(m log n) for m edges and n states.
Partition equivalent_states(const Automaton& automaton, std::size_t jobs = 1);

/// Merges the equivalent states of a deterministic automaton, on up to `jobs` threads.
Automaton minimize(Automaton automaton, std::size_t jobs = 1);

}  // namespace gtc

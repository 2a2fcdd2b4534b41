// Hopcroft's partition refinement (1971), for automata in which edges may be missing.
#pragma once

#include "compiler/automata/automaton.h"
#include "compiler/automata/minimize.h"

namespace gtc {

/// The coarsest refinement of `partition` in which the states of a class have the same labels, to
/// the same classes. `automaton` must be deterministic. O(m log n).
///
/// Two departures from the original. Every initial class is a splitter, even the largest, which is
/// what tells a missing edge from a present one (Valmari and Lehtinen, 2008). And a class splits
/// by all its labels at once, so that the cost does not grow with the alphabet.
Partition refine_by_hopcroft(const Automaton& automaton, const Partition& partition);

}  // namespace gtc

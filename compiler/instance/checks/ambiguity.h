// The check for `nondeterministic`, for any number of keys and elements.
//
// A table takes the first transition whose condition holds, so this check may not stop at a bound.
// One event has only one value in each place, so a conflict shows in an unbounded graph that tracks
// that value. If there is none, the protocol is deterministic. If there may be one, it takes a run
// of a bounded graph to report it, and without that the check is undecided.
#pragma once

#include <optional>

#include "compiler/dfa/dfa.h"
#include "compiler/instance/checks/search.h"

namespace gtc {

/// Whether some event may be taken in two ways that differ at all. Throws Undecided.
bool may_overlap(InstanceSearch& search);

/// Returns nothing if all the ways to take one event are equivalent. Otherwise the fault is
/// `nondeterministic`, or `undecided` if no run was found. Throws Undecided.
std::optional<Fault> find_ambiguity(InstanceSearch& search);

/// Whether no event can meet the conditions of two transitions of one state of a lowered protocol's
/// control automaton. A table is then right even if the source is nondeterministic.
bool has_exclusive_transitions(const Dfa& dfa, const Budget& budget);

}  // namespace gtc

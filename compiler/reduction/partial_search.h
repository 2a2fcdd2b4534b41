// Looks for faults in parts of a protocol whose states are too many to explore, or endless.
#pragma once

#include <optional>
#include <set>

#include "compiler/checks/fault.h"

namespace gtc {

// Note [Partial searches]
//
// A check that cannot finish can still find a fault. The parts searched are the states nearest the
// start, and then, for each event in question, the states of a ReducedSystem that is aimed at it.
// That moves only the branches which have the event, and others just as far as those need them, so
// it reaches deep into one branch however many stand beside it.
//
// A part only suggests a trace. The trace is then followed in the whole system, and a fault is
// reported only if it is certain there. Finding nothing proves nothing.

/// Looks for the faults of the unfinished `checks`: `nondeterministic`, `deadlock`, `bypass`, and
/// assertions with `never` or `before`. With data, it looks for conflicts and broken invariants in
/// all the short runs, and further on for conflicts that no condition bears on. Reports what it
/// finds, and returns the error if there is one.
std::optional<Fault> search_parts(PackedSystem& system, const std::set<Code>& checks,
                                  const Budget& budget, Diagnostics& diagnostics);

/// The same in the first levels of an unbounded recursion.
std::optional<Fault> search_unrolled(const Protocol& protocol, const Alphabet& alphabet,
                                     const std::set<Code>& checks, const Budget& budget,
                                     Diagnostics& diagnostics);

/// With the events of `trace`, whose labels have no actions.
Fault fault_with_trace(Diagnostic error, const Trace& trace);

}  // namespace gtc

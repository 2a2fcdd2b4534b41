// Looks for faults in a protocol that has too many states to explore, or infinitely many.
#pragma once

#include <optional>
#include <set>

#include "compiler/checks/fault.h"

namespace gtc {

// Note [Partial searches]
//
// A check that cannot visit every state cannot prove a protocol correct, but it can still find a
// fault. It explores *parts* of the state space, each within a limit on work:
//
// - First the states nearest the start, breadth first.
// - Then, for each event that could be involved in a fault, a ReducedSystem that has the event's
//   messages as its goals. That system moves the branches that contain the event, and the others
//   only as far as is needed to unlock those. So it gets deep into one branch, however many run
//   beside it.
//
// A part lacks states and edges, so what looks like a fault in it may not be one. A conflict or a
// deadlock in a part only suggests a trace. KnownSteps follows that trace in the whole system, and
// the fault is reported only if it is certain there. Finding nothing proves nothing, and the check
// stays unfinished.

/// Searches for the faults of the unfinished `checks`: `nondeterministic`, `deadlock`, `bypass`,
/// and assertions with `never` or `before`. With data, it looks only for conflicts and broken
/// invariants in all the short runs, and beyond those for conflicts that depend on no condition.
/// Reports what it finds, and returns the error if there is one.
std::optional<Fault> search_parts(PackedSystem& system, const std::set<Code>& checks,
                                  const Budget& budget, Diagnostics& diagnostics);

/// Like search_parts(), for a protocol with unbounded recursion. It searches the first levels of
/// the recursion; see unroll().
std::optional<Fault> search_unrolled(const Protocol& protocol, const Alphabet& alphabet,
                                     const std::set<Code>& checks, const Budget& budget,
                                     Diagnostics& diagnostics);

/// Returns a fault whose counterexample is the events of `trace`. The labels must have no actions.
Fault fault_with_trace(Diagnostic error, const Trace& trace);

}  // namespace gtc

// The check that a protocol can always go on or end, whose error is `deadlock`.
#pragma once

#include <optional>

#include "compiler/branches/packed_system.h"

namespace gtc {

/// Returns a shortest trace to a state that is not final and has no edges. If `automaton` is not
/// deterministic, this is only a candidate: it is no deadlock if the same trace also leads to a
/// state that can go on or end.
std::optional<Trace> find_deadlock(const Automaton& automaton);

/// Returns the error for a deadlock after `trace`. It marks the messages that are next, and what
/// each of them waits for. If the trace leads to several states of `system`, `which` is the one to
/// explain.
Diagnostic explain_deadlock(const PackedSystem& system, const Trace& trace, const Budget& budget,
                            Words which = {});

}  // namespace gtc

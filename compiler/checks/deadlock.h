// The check that a protocol can always go on or end: `deadlock`.
#pragma once

#include <optional>

#include "compiler/branches/packed_system.h"

namespace gtc {

/// A shortest trace that is allowed, is not complete, and cannot be extended. `automaton` must be
/// deterministic: one stuck state in a set of states is no deadlock.
std::optional<Trace> find_deadlock(const Automaton& automaton);

/// Points at the messages that are next, and at what each of them waits for. If the trace can
/// also lead elsewhere, `which` is the state of `system` that is meant.
Diagnostic explain_deadlock(const PackedSystem& system, const Trace& trace, const Budget& budget,
                            Words which = {});

}  // namespace gtc

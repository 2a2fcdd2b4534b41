// The checks on recursion, whose errors are `non-contractive` and `unbounded`. A type that passes
// both has finitely many states.
#pragma once

#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc {

/// The references, in order, through which a definition reaches itself.
using Cycle = std::vector<TermId>;

/// Reports recursion in which a definition can reach itself without an event in between. It looks
/// only at definitions that `main` reaches, and reports each mutually recursive group once. Returns
/// the first cycle reported, or an empty one.
Cycle check_contractive(const Protocol& protocol, Diagnostics& diagnostics);

/// Like check_contractive(), for recursion that is not a tail call: inside a fork or a star, on the
/// left of a `catch`, or with more still to follow.
Cycle check_bounded(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc

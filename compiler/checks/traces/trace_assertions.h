// Checks the examples in a spec: `assert allows`, `assert completes` and `assert refuses`.
#pragma once

#include "compiler/model/alphabet.h"
#include "compiler/support/diagnostic.h"
#include "compiler/support/limits.h"

namespace gtc {

/// Runs each example, and reports one that fails as `assertion`. It explores no states, so the
/// protocol may be unbounded or too large to check, and the verdict holds for any number of keys
/// and elements. The protocol must be contractive, and its keys lowered.
///
/// With inputs, an example must hold for all their values: see Note [Examples with inputs]. If that
/// cannot be decided, it warns of `unchecked`.
void check_trace_assertions(const Protocol& protocol, const Alphabet& alphabet,
                            const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc

// Checks the restriction on `let` and `each`. A monitor stores one value for a `let` and one table
// of branches for an `each`, so two runs of the same one must never overlap.
#pragma once

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reports each `let` that `main` reaches and that could be running twice at once, through
/// recursion or in two branches of a fork. Likewise for an `each` in a fork.
void check_locals(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

// Checks the restriction on `let`. A monitor stores one value for each `let`, so two runs of the
// same one must never overlap.
#pragma once

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reports each `let` that `main` reaches and that could be running twice at once, through
/// recursion or in two branches of a fork.
void check_locals(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

// The one limit on `let`: a monitor keeps one value for each.
#pragma once

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reports each `let` that `main` reaches, and that could be running twice at once.
void check_locals(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

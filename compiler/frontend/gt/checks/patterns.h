// Checks the restrictions on the type of an `assert never`.
#pragma once

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reports a `never` whose type can be empty, or has a `let` or an `each`.
void check_patterns(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

// Explains an execution that breaks a protocol: which role went wrong, and what it could not know.
#pragma once

#include "compiler/roles/deployment.h"

namespace gtc {

/// Returns the error `unimplementable`. Its `trace` lists the execution's sends, and its `run`
/// lists the receptions too.
Diagnostic explain_projection_error(const Deployment& deployment, const ProjectionError& execution,
                                    Order order, const Budget& budget);

}  // namespace gtc

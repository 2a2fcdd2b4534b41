// From an execution that breaks a protocol to the role that could not know better.
#pragma once

#include "compiler/roles/deployment.h"

namespace gtc {

/// The error `unimplementable`. Its trace has the sends, and its run the receptions too.
Diagnostic explain_projection_error(const Deployment& deployment, const ProjectionError& execution,
                                    Order order, const Budget& budget);

}  // namespace gtc

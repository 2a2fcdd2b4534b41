// A protocol that is implementable may still leave a role waiting for a message that never comes.
#pragma once

#include "compiler/roles/deployment.h"

namespace gtc {

/// Warns if the others can go on for ever without it (`starved`), or end without its knowing
/// (`open-end`).
void warn_of_waiting(const Deployment& deployment, RoleId role, const Budget& budget,
                     Diagnostics& diagnostics);

/// Warns (`starved`) if an agent need not send where the role's view must, and the others go on.
void warn_of_stalling(const Deployment& deployment, RoleId role, const Budget& budget,
                      Diagnostics& diagnostics);

}  // namespace gtc

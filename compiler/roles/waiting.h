// Warnings for a protocol that is implementable, but may leave a role waiting for a message that
// never comes.
#pragma once

#include "compiler/roles/deployment.h"

namespace gtc {

/// Warns if `role` may be waiting while the other roles go on for ever without it (`starved`), or
/// after the protocol has ended (`open-end`).
void warn_of_waiting(const Deployment& deployment, RoleId role, const Budget& budget,
                     Diagnostics& diagnostics);

/// Warns (`starved`) if the agent for `role` may stop or wait at a point where the role's view can
/// do nothing but send.
void warn_of_stalling(const Deployment& deployment, RoleId role, const Budget& budget,
                      Diagnostics& diagnostics);

}  // namespace gtc

// Exports the roles as a Promela model for SPIN: one process for each role, over bounded channels.
#pragma once

#include <string>

#include "compiler/roles/deployment.h"

namespace gtc {

/// An assertion of the model fails exactly if `gtc project` finds an error in the strict order.
/// Throws TooLarge if there are more roles, channels or transitions than SPIN accepts.
std::string to_promela(const Deployment& deployment, const Channels& channels);

}  // namespace gtc

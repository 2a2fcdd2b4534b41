// The roles as SPIN's processes, over bounded channels.
#pragma once

#include <string>

#include "compiler/roles/deployment.h"

namespace gtc {

/// An assertion fails in it exactly if the search in the strict order finds an error. Throws
/// TooLarge if there are more roles, channels or transitions than SPIN takes.
std::string to_promela(const Deployment& deployment, const Channels& channels);

}  // namespace gtc

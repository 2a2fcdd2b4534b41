// Exports the roles as a Promela model for SPIN: one process for each role, over bounded channels.
#pragma once

#include <string>

#include "compiler/roles/deployment.h"

namespace gtc {

/// An assertion of the model fails exactly if `gtc project` finds an error in the strict order.
/// Throws TooLarge if there are more roles, channels or transitions than SPIN accepts.
std::string to_promela(const Deployment& deployment, const Channels& channels);

/// The size that the model's channels need so that SPIN misses no error that `gtc project` finds.
/// It is the bound at which that search ends, if it starts with `channels`. Throws TooLarge if an
/// error needs larger channels than SPIN has.
std::size_t promela_channel_bound(const Deployment& deployment, const Channels& channels,
                                  WorkBudget& work);

}  // namespace gtc

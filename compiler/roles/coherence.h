// The exact check that the roles' own views implement a protocol in the causal order, over FIFO
// channels of any size. Its conditions are those of Li, Stutz, Wies and Zufferey (2023).
#pragma once

#include <optional>

#include "compiler/roles/channel_system.h"

namespace gtc {

/// Whether the check applies: one role makes each choice, nothing is multicast, and the final
/// states are just those with no way on.
bool is_sender_driven(const Network& network);

/// `view` is the projection on `role`, not minimised. Throws TooLarge.
std::optional<ProjectionError> find_incoherence(const Network& network, RoleId role,
                                                const Exploration& view, WorkBudget& work);

}  // namespace gtc

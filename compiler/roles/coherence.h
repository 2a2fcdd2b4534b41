// Decides whether the projections of a protocol implement it in the causal order, over FIFO
// channels of any size. Unlike the search of channel_system.h it needs no bound, but it applies
// only to sender-driven protocols. Its conditions are the send and receive validity of Li, Stutz,
// Wies and Zufferey (2023).
#pragma once

#include <optional>

#include "compiler/roles/channel_system.h"

namespace gtc {

/// Whether find_incoherence() applies: all the edges of a state have the same sender, nothing is
/// multicast or a timeout, and a state is final exactly if it has no edges.
bool is_sender_driven(const Network& network);

/// Whether, from `start`, a message can get to the front of its channel while its receiver does
/// nothing.
bool can_overtake(const Network& network, StateId start, RoleEvent reception, WorkBudget& work);

/// Returns an execution in which `role` follows its projection and yet breaks the protocol, if one
/// of the conditions fails for it. `view` is the result of project() for the role, not minimised.
/// The network must be sender-driven. Throws TooLarge.
std::optional<ProjectionError> find_incoherence(const Network& network, RoleId role,
                                                const Exploration& view, WorkBudget& work);

}  // namespace gtc

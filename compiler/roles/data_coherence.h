// Proves for all values that the roles of a protocol with data can follow it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/dfa/concrete_spec.h"
#include "compiler/roles/channel_system.h"

namespace gtc {

// Note [Coherence with data]
//
// The proof is about the views of Note [What a role knows], over FIFO channels of any size. Suppose
// that in no state a role may both send and receive, and that no message can overtake one from
// another sender. A role then takes its messages in the order of the run, and has taken them all
// when it sends. So the protocol is in one of its members, with values that meet the facts. It is
// enough that each member allows whatever the view may send, and that a role whose turn it is may
// stop only if the protocol can end. That gives both orders.
//
// For the causal order of a sender-driven protocol, a member may also be one in which the others go
// first, if they cannot do so for ever. These are the coherence conditions of Li, Stutz, Wies and
// Zufferey (2025), or stronger. None of them is necessary, so a failed proof says nothing.

struct ViewSize {
  std::size_t states;
  std::size_t transitions;
};

/// The size of each role's view, if there is a proof. The spec must not get stuck.
std::optional<IdVector<RoleId, ViewSize>> prove_coherent(const Dfa& spec, Order order,
                                                         const Budget& budget);

/// Whether the role's view takes these events in turn. The spec has no collections.
bool view_takes(const Dfa& spec, RoleId role, const InputValues& inputs,
                const std::vector<Sample>& events, const Budget& budget);

}  // namespace gtc

// Roles as processes that talk over asynchronous channels, one for each sender and receiver.
#pragma once

#include <optional>
#include <vector>

#include "compiler/roles/role_histories.h"

namespace gtc {

/// A protocol and the automaton that plays each role, all with the same labels.
struct Network {
  /// Minimal.
  Automaton global;
  Routes routes;
  IdVector<RoleId, Automaton> locals = {};
};

enum class Order : std::uint8_t {
  /// The sends, in the order in which they happen, must be a trace of the protocol.
  strict,
  /// Only each role's own history must be that of one.
  causal
};

struct Channels {
  bool keep_order = true;
  /// The messages in each.
  std::size_t bound = default_channel_bound;

  /// With the causal order: the events of one role that are not yet settled.
  std::size_t most_ahead() const { return 2 * bound; }
};

/// A role's send or reception.
struct RoleEvent {
  RoleId role;
  LabelId label;

  bool operator==(const RoleEvent&) const = default;
};

/// An execution that breaks the protocol.
struct ProjectionError {
  std::vector<RoleEvent> events;
  /// Whether all may stop after it, and should not. If it neither stops nor strands, its last event
  /// is wrong.
  bool stops = false;
  /// Or else this reception can never happen after it, although the message was sent.
  std::optional<RoleEvent> orphan = {};
};

struct ChannelSearch {
  std::optional<ProjectionError> error;
  /// If neither, no channels of any size have an error.
  bool has_met_bound;
  bool has_met_orphan = false;
};

/// The states from which a role may still come to a reception whose message is first in its
/// channel.
IdVector<StateId, bool> states_that_can_take(const Network& network, RoleEvent reception,
                                             const Channels& channels);

/// A message that is never taken is an error once all may stop. This says whether it is one while
/// others go on.
enum class Orphans : std::uint8_t { are_noted, are_errors };

/// Finds a shortest. A multicast is one send, and a reception for each receiver. Throws TooLarge.
ChannelSearch search_channels(const Network& network, Order order, const Channels& channels,
                              WorkBudget& work, Orphans orphans = Orphans::are_noted);

}  // namespace gtc

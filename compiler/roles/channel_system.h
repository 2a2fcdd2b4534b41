// Runs the roles of a protocol as separate processes, and searches for an execution that breaks the
// protocol. The processes talk over asynchronous channels, one for each pair of sender and
// receiver.
#pragma once

#include <optional>
#include <vector>

#include "compiler/roles/role_histories.h"

namespace gtc {

/// A timeout is a step that a role takes alone, on its own clock. Note [Unfolding] has the last
/// two.
enum class LabelKind : std::uint8_t { message, timeout, further, beyond };

/// A protocol, and the local automaton that plays each role. All of them use the same labels.
struct Network {
  LabelKind kind(LabelId label) const { return kinds.empty() ? LabelKind::message : kinds[label]; }
  bool is_message(LabelId label) const { return kind(label) == LabelKind::message; }
  /// Whether a state of `global` may be the cut of an unfolding, or one of a local automaton next
  /// to it.
  bool has_edge_beyond(const Automaton& automaton, StateId state) const {
    const Edges edges = automaton.edges(state);
    return !edges.empty() && kind(edges.back().label) == LabelKind::beyond;
  }

  /// The protocol's minimal automaton, without its timeouts.
  Automaton global;
  /// A timeout goes from nobody to the roles that have it.
  Routes routes;
  IdVector<RoleId, Automaton> locals = {};
  /// Empty if all the labels are messages.
  IdVector<LabelId, LabelKind> kinds = {};
};

/// What it means for an execution to follow the protocol.
enum class Order : std::uint8_t {
  /// The sends, in the order in which they happen, must be a trace of the protocol.
  strict,
  /// There must be one trace of the protocol in which each role sees what it saw in the execution.
  /// Events that no role can put in order may happen in either order.
  causal
};

/// The kind of channels that the roles use.
struct Channels {
  /// Whether each channel is first in, first out. If not, its messages can arrive in any order.
  bool keep_order = true;
  /// The most messages that the search lets one channel hold.
  std::size_t bound = default_channel_bound;

  /// In the causal order, the most unsettled events that the search lets one role have. See Note
  /// [Histories].
  std::size_t most_ahead() const { return 2 * bound; }
};

/// One role's part in a message: the send if the role is the label's sender, and otherwise a
/// reception. Or else a timeout that fires for it.
struct RoleEvent {
  RoleId role;
  LabelId label;

  bool operator==(const RoleEvent&) const = default;
};

/// An execution that breaks the protocol. Unless `stops` or `orphan` is set, the error is that the
/// protocol does not allow its last event.
struct ProjectionError {
  std::vector<RoleEvent> events;
  /// True if the execution may stop here although it is not a complete run.
  bool stops = false;
  /// A reception that can never happen after the execution, although its message has been sent.
  std::optional<RoleEvent> orphan = {};
};

/// The result of search_channels().
struct ChannelSearch {
  std::optional<ProjectionError> error;
  /// Whether a bound cut off some execution. If none did and there is no error, then there is no
  /// error with channels of any size.
  bool has_met_bound;
  /// Whether some execution left an orphan that was only noted.
  bool has_met_orphan = false;
};

/// Marks the states of the receiver's automaton from which it can still come to `reception`, given
/// that the message is at the front of its channel. With FIFO channels, it cannot take another
/// message of that sender first.
IdVector<StateId, bool> states_that_can_take(const Network& network, RoleEvent reception,
                                             const Channels& channels);

/// An orphan is a message that has been sent but can never be received. It is always an error once
/// the execution may stop. This says whether it is an error already while other roles go on.
enum class Orphans : std::uint8_t { are_noted, are_errors };

/// Searches breadth first for a shortest execution that breaks the protocol. A multicast is one
/// send, and a reception for each receiver. Throws TooLarge.
ChannelSearch search_channels(const Network& network, Order order, const Channels& channels,
                              WorkBudget& work, Orphans orphans = Orphans::are_noted);

}  // namespace gtc

// Deciding which messages a draft has, and which events each of them takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/learn/mining/variants.h"
#include "monitor/learn/observed.h"

namespace gtc::learn {

struct LearnedMessage {
  /// Empty for the message that takes the events of no other.
  std::string label;
  /// What all its events have in common.
  EventRoute route = {};
  std::vector<EventKindId> kinds = {};
  std::uint64_t count = 0;
  /// Whether its label has other messages too, which are told apart by these parts of the route.
  bool is_by_agents = false;
  bool is_by_performative = false;
};

struct LearnedMessages {
  /// Indexed by activity. No event matches two of them.
  std::vector<LearnedMessage> all;
  /// A kind has no activity if its route is left out as noise.
  IdVector<EventKindId, std::optional<Activity>> activity_of;
};

/// A label has one message, unless it goes both ways between agents or comes with several
/// performatives. Past `max_activities`, the rarest share the last message. With `binds_roles`, a
/// label is never split by agents, since the monitor could then bind them in more than one way.
LearnedMessages choose_messages(const Observed& observed, double noise, bool binds_roles);

/// The conversations in terms of these messages, without those that have an event of none.
Variants variants_of(const Observed& observed, const LearnedMessages& messages);

}  // namespace gtc::learn

// What learning keeps of a log.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "monitor/learn/delays.h"
#include "monitor/learn/field_types.h"
#include "monitor/learn/prefix_tree.h"
#include "monitor/loop/finding.h"

namespace gtc::learn {

/// Who sends an event to whom, and as what. A part is empty if the event lacks it, or if the events
/// that are meant differ in it.
template <class Text>
struct RouteOf {
  /// Empties the parts in which the other differs.
  template <class Other>
  void keep_common(const RouteOf<Other>& other) {
    if (from != other.from) from = {};
    if (to != other.to) to = {};
    if (performative != other.performative) performative = {};
  }

  Text from = {};
  /// The receivers are sorted, with `Cell::item_end` between them.
  Text to = {};
  Text performative = {};
};
using EventRoute = RouteOf<std::string>;

/// The events that have one label and one route.
struct EventKind {
  /// Empty for the events whose labels are too many or too long.
  std::string label;
  EventRoute route = {};
  /// True if these are the events of all the label's routes after the first `max_routes_of_label`.
  bool has_several_routes = false;
  std::uint64_t count = 0;
  /// One for each of `Observed::fields`.
  std::vector<FieldTypes> fields = {};
  /// The times since the event before, in the same conversation.
  Delays delays = {};
};

struct Observed {
  std::vector<std::string> fields = {};
  IdVector<EventKindId, EventKind> kinds = {};
  PrefixTree conversations = {};
  /// The roles that `--agent` names, which a spec must declare even if no message has them.
  std::vector<std::string> given_roles = {};
  monitor::Totals totals = {};
  /// Whether any event has the key of a conversation.
  bool has_key = false;
  /// Whether any event has a time that could be read.
  bool has_time = false;
  /// The events that are earlier than the one before them in their conversation.
  std::uint64_t backward_events = 0;
};

}  // namespace gtc::learn

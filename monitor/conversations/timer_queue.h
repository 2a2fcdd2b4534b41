// Things that wait for a time, in order. Each operation takes logarithmic time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "compiler/support/duration.h"

namespace gtc::monitor {

/// A place in an agenda: a time, and a serial number that is 0 for none.
using TimerHandle = std::pair<Duration, std::uint64_t>;

template <class Item>
class TimerQueue {
 public:
  /// Replaces what `ticket` stood for. Without `due`, the item leaves the agenda.
  void schedule(Item& item, TimerHandle& ticket, std::optional<Duration> due) {
    if (ticket.second != 0 && ticket.first == due) return;
    if (ticket.second != 0) items_.erase(ticket);
    ticket = due ? TimerHandle(*due, ++serial_) : TimerHandle();
    if (due) items_.emplace_hint(items_.end(), ticket, &item);
  }

  /// Gives the item the place that it had in the agenda of an earlier run.
  void restore(Item& item, TimerHandle ticket) {
    if (ticket.second != 0) items_.emplace(ticket, &item);
    serial_ = std::max(serial_, ticket.second);
  }

  std::optional<Duration> next_due() const {
    return items_.empty() ? std::nullopt : std::optional(items_.begin()->first.first);
  }

  /// The first whose time is before `now`, or null. It stays until it is scheduled anew.
  Item* first_before(Duration now) const {
    return next_due().value_or(now) < now ? items_.begin()->second : nullptr;
  }

 private:
  std::map<TimerHandle, Item*> items_;
  std::uint64_t serial_ = 0;
};

}  // namespace gtc::monitor

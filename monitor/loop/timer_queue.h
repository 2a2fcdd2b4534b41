// A queue of items by the time at which each is due. Each operation takes logarithmic time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "compiler/support/duration.h"

namespace gtc::monitor {

/// An item's place in a TimerQueue: its time, and a serial number that breaks ties. The number is 0
/// if the item is not in the queue.
using TimerHandle = std::pair<Duration, std::uint64_t>;

template <class Item>
class TimerQueue {
 public:
  /// Moves the item to `due`, or without that takes it out. `handle` is kept with the item.
  void schedule(Item& item, TimerHandle& handle, std::optional<Duration> due) {
    if (handle.second != 0 && handle.first == due) return;
    if (handle.second != 0) items_.erase(handle);
    handle = due ? TimerHandle(*due, ++serial_) : TimerHandle();
    if (due) items_.emplace_hint(items_.end(), handle, &item);
  }

  /// Gives the item the place that it had in the queue of an earlier run.
  void restore(Item& item, TimerHandle handle) {
    if (handle.second != 0) items_.emplace(handle, &item);
    serial_ = std::max(serial_, handle.second);
  }

  std::optional<Duration> next_due() const {
    return items_.empty() ? std::nullopt : std::optional(items_.begin()->first.first);
  }

  /// The first item that is due before `now`, or null. It stays in the queue until it is scheduled.
  Item* first_before(Duration now) const {
    return next_due().value_or(now) < now ? items_.begin()->second : nullptr;
  }

 private:
  std::map<TimerHandle, Item*> items_;
  std::uint64_t serial_ = 0;
};

}  // namespace gtc::monitor

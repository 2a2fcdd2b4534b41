// Tells apart the findings that agree in all that their ids are made of.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>

#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {

// Note [Repeats]
//
// The id of a timer's finding is made of its conversation, slice, timer, due time and line. Once a
// key is used again, two runs can agree in all of those. Both may inherit a deadline from one event
// without a value, or two records may have one time and, in a JSON array or in two files, one line
// number. So the monitor counts how often each of the latest findings has come, and a repeat has
// that count in its id. The counts are part of a checkpoint, so a restart gives the same ids.
// For a timer that has keys, a digest of their values is added to the count.

/// See Note [Repeats].
class Repeats {
 public:
  /// Notes a timer's finding, and returns how many of those that are kept have the same `key`.
  std::uint64_t count(Digest key, Duration due) {
    const auto [entry, is_new] = entries_.try_emplace(key, Entry{due});
    if (!is_new) return ++entry->second.count;
    keys_.push_back(key);
    if (keys_.size() > most_kept) {
      const auto oldest = entries_.extract(keys_.front());
      latest_dropped_ = std::max(latest_dropped_, std::optional(oldest.mapped().due));
      keys_.pop_front();
    }
    return 0;
  }

  /// Whether a finding with this due time may repeat one that is no longer kept.
  bool may_have_dropped(Duration due) const { return due <= latest_dropped_; }

  /// Notes the line of a record, and returns whether an earlier record may have had that number.
  bool may_repeat_line(std::uint64_t line) {
    const bool may_repeat = line <= highest_line_;
    highest_line_ = std::max(highest_line_, line);
    return may_repeat;
  }

  void save(Encoder& out) const {
    out.number(keys_.size());
    for (const Digest key : keys_) {
      const Entry& entry = entries_.at(key);
      out.number(key);
      out.time(entry.due);
      out.number(entry.count);
    }
    out.time_if_any(latest_dropped_);
    out.number(highest_line_);
  }

  void restore(Decoder& in) {
    keys_.resize(in.count());
    for (Digest& key : keys_) {
      key = in.number();
      in.require(entries_.try_emplace(key, Entry{in.time(), in.number()}).second);
    }
    latest_dropped_ = in.time_if_any();
    highest_line_ = in.number();
  }

 private:
  static constexpr std::size_t most_kept = 4096;

  struct Entry {
    Duration due;
    std::uint64_t count = 0;
  };

  std::unordered_map<Digest, Entry> entries_;
  /// The keys of `entries_`, the oldest first.
  std::deque<Digest> keys_;
  std::optional<Duration> latest_dropped_;
  std::uint64_t highest_line_ = 0;
};

}  // namespace gtc::monitor

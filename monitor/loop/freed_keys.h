// The times of the conversations that `--idle` and `--reuse-keys` have freed lately. Without them,
// an event that comes out of order would pass for the start of a new conversation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "monitor/loop/log_files.h"

namespace gtc::monitor {

/// The latest time that a record of a conversation has stated, and where that record is.
struct StatedTime {
  std::optional<Duration> time = {};
  LogLine position = 0;
};

/// How early the next record of a conversation may be.
struct OrderLimits {
  /// A record that is earlier than this makes time run backwards.
  StatedTime stated;
  /// A timer or `--idle` has acted on the absence of any record up to this time.
  std::optional<Duration> timed_out;
};

/// A table of fixed size by the keys' hashes, in which a newer entry displaces an older one.
class FreedKeys {
 public:
  void add(std::uint64_t hash, const OrderLimits& limits) {
    if (entries_.empty()) entries_.resize(capacity);
    Entry& entry = entries_[hash % capacity];
    if (entry.limits.stated.time > displaced_.time) displaced_ = entry.limits.stated;
    entry = {hash, limits};
  }

  /// Removes the key's entry, and returns its limits.
  std::optional<OrderLimits> take(std::uint64_t hash) {
    if (entries_.empty() || entries_[hash % capacity].hash != hash) return std::nullopt;
    return std::exchange(entries_[hash % capacity], {}).limits;
  }

  /// The latest time of any entry that was displaced, whose key is no longer known.
  const StatedTime& displaced() const { return displaced_; }
  void forget_displaced() { displaced_ = {}; }

  /// See Note [Checkpoints].
  void save(Encoder& out) const {
    const auto is_used = [](const Entry& entry) { return entry.limits.stated.time.has_value(); };
    out.number(static_cast<std::uint64_t>(std::ranges::count_if(entries_, is_used)));
    for (const Entry& entry : entries_) {
      if (!is_used(entry)) continue;
      out.number(entry.hash);
      write(out, entry.limits);
    }
    write(out, {displaced_, std::nullopt});
  }

  void restore(Decoder& in) {
    for (std::size_t left = in.count(); left > 0; --left) {
      const std::uint64_t hash = in.number();
      add(hash, read(in));
    }
    displaced_ = read(in).stated;
  }

 private:
  static constexpr std::size_t capacity = 4096;

  struct Entry {
    std::uint64_t hash = 0;
    OrderLimits limits;
  };

  static void write(Encoder& out, const OrderLimits& limits) {
    out.time_if_any(limits.timed_out);
    out.time({});  // The format has a time here that nothing reads.
    out.time_if_any(limits.stated.time);
    out.number(limits.stated.position);
  }

  static OrderLimits read(Decoder& in) {
    const std::optional<Duration> timed_out = in.time_if_any();
    in.time();
    return {{in.time_if_any(), in.number()}, timed_out};
  }

  std::vector<Entry> entries_;
  StatedTime displaced_;
};

}  // namespace gtc::monitor

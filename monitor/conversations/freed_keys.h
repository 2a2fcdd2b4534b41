// The times of the conversations that `--idle` and `--reuse-keys` have freed lately. Without them,
// an event that comes out of order would pass for the start of a new conversation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "monitor/checkpoint/coding.h"
#include "monitor/conversations/conversations.h"

namespace gtc::monitor {

/// A table of fixed size by the keys' hashes, in which a newer entry displaces an older one.
class FreedKeys {
 public:
  void add(std::uint64_t hash, const Conversation::Times& times) {
    if (entries_.empty()) entries_.resize(capacity);
    Entry& entry = entries_[hash % capacity];
    if (entry.times.stated > displaced_.stated) displaced_ = entry.times;
    entry = {hash, times};
  }

  /// Removes the key's entry, and returns its times.
  std::optional<Conversation::Times> take(std::uint64_t hash) {
    if (entries_.empty() || entries_[hash % capacity].hash != hash) return std::nullopt;
    return std::exchange(entries_[hash % capacity], {}).times;
  }

  /// The times of the latest conversation that was displaced, whose key is no longer known.
  const Conversation::Times& displaced() const { return displaced_; }
  void forget_displaced() { displaced_ = {}; }

  /// See Note [Checkpoints].
  void save(Encoder& out) const {
    const auto is_used = [](const Entry& entry) { return entry.times.stated.has_value(); };
    out.number(static_cast<std::uint64_t>(std::ranges::count_if(entries_, is_used)));
    for (const Entry& entry : entries_) {
      if (!is_used(entry)) continue;
      out.number(entry.hash);
      entry.times.save(out);
    }
    displaced_.save(out);
  }

  void restore(Decoder& in) {
    for (std::size_t left = in.count(); left > 0; --left) {
      const std::uint64_t hash = in.number();
      add(hash, Conversation::Times::restored(in));
    }
    displaced_ = Conversation::Times::restored(in);
  }

 private:
  static constexpr std::size_t capacity = 4096;

  struct Entry {
    std::uint64_t hash = 0;
    Conversation::Times times;
  };

  std::vector<Entry> entries_;
  Conversation::Times displaced_;
};

}  // namespace gtc::monitor

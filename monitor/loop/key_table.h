// The hash table in which every notation finds its conversations by their keys.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "compiler/support/memory.h"
#include "monitor/log/record.h"

namespace gtc::monitor {

/// Pointers to entries by their hashes, with linear probing. It grows when it is fuller than
/// `load_percent`. A StringMap would do, but it cannot prefetch, and its hash is weak on keys that
/// count up.
template <class Entry, std::size_t load_percent>
class KeyTable {
 public:
  /// `slot_count` must be a power of two.
  explicit KeyTable(std::size_t slot_count) : slots_(slot_count) {}

  std::size_t size() const { return count_; }

  /// The entry that has this hash and for which `has_key`, or null.
  template <class Predicate>
  Entry* find(std::uint64_t hash, Predicate has_key) const {
    for (std::size_t at = home(hash);; at = home(at + 1)) {
      const auto [entry, own_hash] = slots_[at];
      if (entry == nullptr || (own_hash == hash && has_key(*entry))) return entry;
    }
  }

  void add(std::uint64_t hash, Entry& entry) {
    if (100 * ++count_ > load_percent * slots_.size()) {
      for (const Slot slot : std::exchange(slots_, hash_slots(2 * slots_.size(), Slot()))) {
        if (slot.entry != nullptr) place(slot);
      }
    }
    place({&entry, hash});
  }

  void erase(std::uint64_t hash, const Entry& entry) {
    std::size_t gap = home(hash);
    for (; slots_[gap].entry != &entry; gap = home(gap + 1))
      assert(slots_[gap].entry != nullptr && "the entry is in the table, under this hash");
    // The entries that were pushed past the gap move back into it, so that no probe stops short.
    for (std::size_t at = home(gap + 1); slots_[at].entry != nullptr; at = home(at + 1)) {
      if (home(at - slots_[at].hash) >= home(at - gap)) slots_[std::exchange(gap, at)] = slots_[at];
    }
    slots_[gap] = {};
    --count_;
  }

  /// Calls `take` for each of `records`, which are or refer to Records. If the table has more than
  /// `cached` entries, a lookup misses the cache for the slot and for the first `bytes` of the
  /// entry. Both are then fetched some records ahead, by the hash in each record's preview.
  template <class Records, class Take>
  void take_with_prefetch(const Records& records, std::size_t cached, std::size_t bytes,
                          Take take) const {
    constexpr std::size_t lead = 8;
    const auto hash = [&](std::size_t i) {
      return static_cast<const Record&>(records[i]).preview.key_hash;
    };
    const std::size_t count = count_ > cached ? records.size() : 0;
    for (std::size_t i = 0; i < std::min(2 * lead, count); ++i)
      __builtin_prefetch(&slots_[home(hash(i))]);
    for (std::size_t i = 0; i < std::min(lead, count); ++i) prefetch_entry(hash(i), bytes);
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (i + (2 * lead) < count) __builtin_prefetch(&slots_[home(hash(i + (2 * lead)))]);
      if (i + lead < count) prefetch_entry(hash(i + lead), bytes);
      take(records[i]);
    }
  }

 private:
  struct Slot {
    Entry* entry = nullptr;
    std::uint64_t hash = 0;
  };

  std::size_t home(std::uint64_t hash) const { return hash & (slots_.size() - 1); }

  void place(Slot slot) {
    std::size_t at = home(slot.hash);
    while (slots_[at].entry != nullptr) at = home(at + 1);
    slots_[at] = slot;
  }

  /// This must be inlined, since g++ drops a call that has no other effect.
  [[gnu::always_inline]] void prefetch_entry(std::uint64_t hash, std::size_t size) const {
    constexpr std::size_t cache_line = 64;
    std::size_t at = home(hash);
    while (slots_[at].hash != hash && slots_[at].entry != nullptr) at = home(at + 1);
    const auto* bytes = reinterpret_cast<const char*>(slots_[at].entry);
    if (bytes == nullptr) return;
    for (std::size_t offset = 0; offset < size; offset += cache_line)
      __builtin_prefetch(bytes + offset);
    __builtin_prefetch(bytes + size - 1);
  }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace gtc::monitor

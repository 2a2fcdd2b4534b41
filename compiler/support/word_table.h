// Interning of short arrays of machine words: packed states, sets of states, signatures.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace gtc {

using Word = std::uint64_t;
using Words = std::span<const Word>;

/// A vector for arrays that may fill much of memory. Unlike std::vector it grows by realloc, which
/// can remap pages and so need not hold the old and the new array at once.
template <class T>
using LargeVector = llvm::SmallVector<T, 0>;

inline constexpr Word golden_ratio = 0x9E3779B97F4A7C15;

/// A bijective hash of a word. It is far enough from linear that sums of its results seldom
/// collide.
constexpr Word scramble(Word word) {
  const Word product = word * golden_ratio;
  return product ^ (product >> 32U);
}

/// Folds `word` into `hash`.
constexpr Word mix(Word hash, Word word) { return scramble(hash ^ word) * golden_ratio; }

/// Interns keys, which are arrays of words, and numbers them from 0 in the order of insertion.
///
/// The keys lie end to end in one array, and an open-addressing table holds their numbers. The
/// spare high bits of each slot hold bits of the key's hash, so a probe seldom reads the wrong key.
class WordTable {
 public:
  using Hash = std::uint32_t;

  /// The `width` of a table whose keys differ in length. That costs four more bytes for each key.
  static constexpr std::size_t any_width = 0;

  explicit WordTable(std::size_t width) : width_(width) { rebuild(16); }

  static Hash hash(Words key) {
    Word hash = key.size();
    for (const Word word : key) hash = mix(hash, word);
    return static_cast<Hash>(hash >> 32U);
  }

  /// Starts the cache miss that `intern` would otherwise wait for.
  void prefetch(Hash hash) const { __builtin_prefetch(&slots_[hash & mask_]); }

  /// The number of `key`, which is added if it is new. `key` must not point into this table.
  std::uint32_t intern(Words key) { return intern(key, hash(key)); }

  template <std::size_t extent>
  std::uint32_t intern(std::span<const Word, extent> key, Hash hash) {
    assert(!slots_.empty() && "the table is not frozen");
    assert((width_ == any_width || key.size() == width_) && "the key has the table's width");
    for (std::size_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Slot slot = slots_[at];
      if (slot == vacant) return insert(at, key, hash);
      if ((slot ^ hash) <= mask_ && holds(slot & mask_, key)) return slot & mask_;
    }
  }

  /// The number of `key`, if it has one.
  ///
  /// If the table's width is fixed, other threads may call this, `prefetch` and `[]` while one
  /// thread interns the keys for which the table `has_room`. They may miss a key that is just being
  /// added.
  template <std::size_t extent>
  std::optional<std::uint32_t> find(std::span<const Word, extent> key, Hash hash) {
    for (std::size_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Slot slot = std::atomic_ref(slots_[at]).load(std::memory_order_acquire);
      if (slot == vacant) return std::nullopt;
      if ((slot ^ hash) <= mask_ && holds(slot & mask_, key)) return slot & mask_;
    }
  }

  /// The key with this number. The result is valid until the table next grows.
  Words operator[](std::size_t number) const {
    assert(number < capacity_ + 1 && "the key has been interned");
    if (width_ != any_width) return {words_.data() + (number * width_), width_};
    return {words_.data() + starts_[number], words_.data() + starts_[number + 1]};
  }

  /// Whether this many more keys can be interned before the table grows.
  bool has_room(std::size_t keys) const { return size_ + keys <= capacity_; }

  std::size_t width() const { return width_; }
  std::size_t size() const { return size_; }
  std::size_t key_bytes() const {
    return sizeof(Word) * (width_ == any_width ? words_.size() : size_ * width_);
  }

  /// Frees the hash table. The keys can still be read, but no more interned.
  void freeze() { slots_ = std::vector<Slot>(); }
  /// Frees the hash table and the keys.
  void discard() { const WordTable moved = std::move(*this); }

 private:
  /// A key's number in the bits of `mask_`, and its hash in the others. The table is never full, so
  /// an occupied slot never equals `vacant`.
  using Slot = std::uint32_t;
  static constexpr Slot vacant = ~Slot{0};

  /// Whether the key with this number is `key`. A fixed `extent` must equal the table's width.
  template <std::size_t extent>
  bool holds(std::size_t number, std::span<const Word, extent> key) const {
    const Words held =
        extent == std::dynamic_extent ? (*this)[number] : Words(&words_[number * extent], extent);
    // The predicate makes this an inline loop. Without it this calls memcmp, which is slower for
    // short keys.
    return std::ranges::equal(held, key, std::equal_to{});
  }

  template <std::size_t extent>
  std::uint32_t insert(std::size_t at, std::span<const Word, extent> key, Hash hash) {
    if (extent == std::dynamic_extent && width_ == any_width) {
      words_.append(key.begin(), key.end());
      starts_.push_back(static_cast<std::uint32_t>(words_.size()));
    } else {
      for (std::size_t i = 0; i < key.size(); ++i) words_[(size_ * key.size()) + i] = key[i];
    }
    std::atomic_ref(slots_[at])
        .store((hash & ~mask_) | static_cast<Slot>(size_), std::memory_order_release);
    if (++size_ > capacity_) rebuild(2 * slots_.size());
    return static_cast<std::uint32_t>(size_ - 1);
  }

  void rebuild(std::size_t slot_count);

  std::size_t width_;
  std::size_t capacity_ = 0;
  std::vector<Slot> slots_;
  Slot mask_ = 0;
  /// If the width is fixed, this has room for all the keys that the slots can take.
  LargeVector<Word> words_;
  LargeVector<std::uint32_t> starts_{0};
  /// Keeps `size_`, which each new key changes, out of the cache lines that `find` reads.
  std::array<char, 64> gap_{};
  std::size_t size_ = 0;
};

}  // namespace gtc

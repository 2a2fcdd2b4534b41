// The last few events of a conversation, in little enough room to keep for millions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>

#include "compiler/model/alphabet.h"
#include "compiler/support/limits.h"

namespace gtc::monitor {

/// A line's number, counted through all the files of a log.
using LogLine = std::uint64_t;

/// The name that reports give an event. Usually it is the number of the event's symbol. If only a
/// `where` tells the symbol's messages apart, it is the number of symbols plus that of the message.
/// `MonitorProgram::name` gives the text.
enum class NameId : std::uint32_t {};

inline NameId name_id(SymbolId symbol) { return id_at<NameId>(index(symbol)); }

/// The latest five events of a run, and the count of all its events.
class History {
 public:
  /// An accepted event, or a timeout.
  class Entry {
   public:
    Entry() = default;
    Entry(LogLine position, NameId name) : bits_((position << (name_bits + 1)) | index(name)) {}

    /// A timeout has no line of its own, so `position` is that of the event before it.
    static Entry timeout(LogLine position, SymbolId symbol) {
      Entry entry(position, name_id(symbol));
      entry.bits_ |= std::uint64_t{1} << name_bits;
      return entry;
    }

    LogLine position() const { return bits_ >> (name_bits + 1); }
    bool is_timeout() const { return (order() & 1U) != 0; }
    NameId name() const { return id_at<NameId>(bits_ & ((1U << name_bits) - 1)); }
    /// Only valid if `is_timeout()`.
    SymbolId timeout_symbol() const { return id_at<SymbolId>(index(name())); }

    /// Greater for later entries, and equal for the timeouts after one event.
    std::uint64_t order() const { return bits_ >> name_bits; }

    /// The whole entry as one number, which `unpacked` takes back.
    std::int64_t packed() const { return static_cast<std::int64_t>(bits_); }
    static Entry unpacked(std::int64_t number) {
      Entry entry;
      entry.bits_ = static_cast<std::uint64_t>(number);
      return entry;
    }

   private:
    static constexpr unsigned name_bits = 24;
    static_assert(max_overlap < 1U << name_bits, "that bounds the number of symbols and messages");

    std::uint64_t bits_ = 0;
  };

  /// A history that has had `count` entries. `next()` gives those that it keeps, the latest first.
  template <class Next>
  static History restored(std::uint32_t count, Next next) {
    History history;
    history.count_ = count;
    std::generate_n(history.recent_.begin(), history.recent().size(), next);
    return history;
  }

  void add(Entry entry) {
    std::ranges::copy_backward(recent_.begin(), recent_.end() - 1, recent_.end());
    recent_.front() = entry;
    count_ += count_ < std::numeric_limits<std::uint32_t>::max() ? 1U : 0U;
  }

  /// The entries that are kept, the latest first.
  std::span<const Entry> recent() const {
    return {recent_.data(), std::min<std::size_t>(count_, kept)};
  }

  /// The number of entries that were added. It stops growing at four billion.
  std::uint32_t count() const { return count_; }

  /// The history of the events of both, in the order of the log.
  History merged_with(const History& other) const {
    std::array<Entry, 2 * kept> both;
    std::ranges::merge(recent_, other.recent_, both.begin(), std::greater(), &Entry::order,
                       &Entry::order);
    History merged;
    std::ranges::copy_n(both.begin(), kept, merged.recent_.begin());
    merged.count_ = std::max(count_, count_ + other.count_);
    return merged;
  }

 private:
  static constexpr std::size_t kept = 5;

  std::array<Entry, kept> recent_{};
  std::uint32_t count_ = 0;
};

}  // namespace gtc::monitor

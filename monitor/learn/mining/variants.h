// A log as the miner sees it. An *activity* is the number of a message, a *trace* is the activities
// of one conversation or of a part of it, and a *variant* is a trace with how often it occurs.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <bitset>
#include <cstdint>
#include <vector>

#include "monitor/learn/limits.h"

namespace gtc::learn {

using Activity = std::uint8_t;
using ActivitySet = std::bitset<max_activities>;
using Activities = llvm::ArrayRef<Activity>;
using ActivityList = llvm::SmallVector<Activity, 40>;

/// The members, in ascending order.
inline ActivityList members_of(const ActivitySet& set) {
  ActivityList members;
  for (std::size_t each = 0, count = set.count(); members.size() < count; ++each) {
    if (set[each]) members.push_back(static_cast<Activity>(each));
  }
  return members;
}

struct Variant {
  Activities trace;
  std::uint64_t count;
};

/// A multiset of traces, in the order in which they were first added.
class Variants {
 public:
  Variants() = default;
  /// A copy would point into the original.
  Variants(const Variants&) = delete;
  Variants& operator=(const Variants&) = delete;
  Variants(Variants&&) noexcept = default;
  Variants& operator=(Variants&&) noexcept = default;

  void add(Activities trace, std::uint64_t count) {
    const auto [entry, is_new] = numbers_.try_emplace(llvm::toStringRef(trace), all_.size());
    if (is_new) {
      all_.push_back({llvm::arrayRefFromStringRef(entry->first()), 0});
      length_ += trace.size();
      for (const Activity each : trace) activities_[each] = true;
    }
    all_[entry->second].count += count;
    trace_count_ += count;
    event_count_ += count * trace.size();
    if (trace.empty()) empty_count_ += count;
  }

  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  /// The number of variants, and their lengths together. The miner's time depends only on these.
  std::size_t size() const { return all_.size(); }
  std::size_t length() const { return length_; }

  /// These three count a trace as often as it occurs.
  std::uint64_t trace_count() const { return trace_count_; }
  std::uint64_t empty_count() const { return empty_count_; }
  std::uint64_t event_count() const { return event_count_; }

  const ActivitySet& activities() const { return activities_; }

 private:
  llvm::StringMap<std::size_t> numbers_;
  std::vector<Variant> all_;
  ActivitySet activities_;
  std::size_t length_ = 0;
  std::uint64_t trace_count_ = 0;
  std::uint64_t empty_count_ = 0;
  std::uint64_t event_count_ = 0;
};

/// Whether `part` is at most the share `noise` of `whole`. One in ten is rare at 0.1, however that
/// product is rounded.
inline bool is_rare(std::uint64_t part, std::uint64_t whole, double noise) {
  return static_cast<double>(part) <= noise * static_cast<double>(whole) * (1 + 1e-12);
}

}  // namespace gtc::learn

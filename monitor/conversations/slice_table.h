// The values of `--each` in one conversation, and the groups that they form. See Note [Slices].
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "monitor/engine/clock.h"
#include "monitor/loop/timer_queue.h"
#include "runtime/gt/growing_rows.hpp"

namespace gtc::monitor {

struct Slice;

/// Slices that are in one state. See Note [Common timers].
struct SliceGroup {
  /// By the number of their arrival, which counts the moves of all the conversation's slices.
  using Members = std::multimap<std::uint64_t, Slice*>;

  /// The due time, in `timers`, of a timer that each member has for itself.
  static constexpr gt::detail::Tick own = gt::detail::never - 1;

  /// For a shared run: false if every value that it is known to have stood for has left it. It then
  /// stands only for the forgotten ones, which may have come back too.
  bool is_certain() const { return !members.empty() || is_presumed; }

  State state;
  Timers timers;
  /// Whether this is a shared run. See Note [Using a value again]. The next three flags apply only
  /// to shared runs.
  bool is_shared = false;
  /// Whether its values are no different from new ones. Findings then name none of them.
  bool is_like_new = false;
  /// Whether it also stands for values that are no longer among its `members`.
  bool has_forgotten = false;
  /// Whether it comes from a checkpoint of format 1, which took such a run for certain.
  bool is_presumed = false;
  Members members = {};
  TimerHandle handle = {};
  /// What it is filed under, if it is no shared run: its state's hash and serial number, and a
  /// digest of which timers are armed and which are `own`.
  std::array<std::uint64_t, 3> key = {};
};

struct Slice {
  std::uint64_t arrival() const { return place->first; }

  void join(SliceGroup& into, std::uint64_t arrival) {
    group = &into;
    place = into.members.emplace_hint(into.members.end(), arrival, this);
  }

  gt::detail::GrowingRows::Row row = 0;
  SliceGroup* group = nullptr;
  SliceGroup::Members::iterator place = {};
  History history = {};
  /// While it is in a group, only the timers that are its own are armed here.
  Timers timers = {};
};

/// A map from each value to its slice, in the order of the times at which their own timers are due.
class SliceTable {
 public:
  explicit SliceTable(bool has_timers)
      : rows_(gt::detail::GrowingStorage(has_timers ? timed_shape : untimed_shape)) {}

  /// Null if the value has no slice.
  Slice* find(std::string_view value) const {
    const auto row = rows_.find(gt::detail::cells(value));
    return row == 0 ? nullptr : slices_[row - 1].get();
  }
  /// The result lasts until a slice is added or erased.
  std::string_view value_of(const Slice& slice) const { return rows_[slice.row][0].string(); }

  /// The value must have no slice.
  Slice& add(std::string_view value) {
    rows_.put(0, gt::detail::cells(value, gt::detail::unarmed));
    return *slices_.emplace_back(std::make_unique<Slice>(Slice{rows_.size()}));
  }

  /// The last row takes the place of one that is erased, and so does its slice.
  void erase(const Slice& slice) {
    const auto row = slice.row;
    rows_.erase(row);
    slices_.back()->row = row;
    std::swap(slices_[row - 1], slices_.back());
    slices_.pop_back();
  }

  void schedule(const Slice& slice, std::optional<Duration> due) {
    const gt::detail::Tick time = due ? due->count() : gt::detail::unarmed;
    if (time != due_in(slice.row)) rows_.put(slice.row, gt::detail::cells(value_of(slice), time));
  }

  std::optional<Duration> next_due() const {
    const gt::detail::Tick time = rows_.empty() ? gt::detail::unarmed : due_in(rows_.first());
    return time == gt::detail::unarmed ? std::nullopt : std::optional(Duration(time));
  }

  /// The first slice that is due before `now`, or null.
  Slice* first_before(Duration now) const {
    return next_due().value_or(now) < now ? slices_[rows_.first() - 1].get() : nullptr;
  }

 private:
  static constexpr gt::detail::ColumnMask by_value = 1;
  static constexpr gt::detail::RowShape untimed_shape{gt::detail::RowShape::set, "s", 1, &by_value,
                                                      1};
  static constexpr gt::detail::RowShape timed_shape{
      gt::detail::RowShape::map, "si", 1, &by_value, 1, 0, /*is_ordered=*/true};

  gt::detail::Tick due_in(gt::detail::GrowingRows::Row row) const {
    return rows_.shape().is_ordered ? rows_[row][1].integer() : gt::detail::unarmed;
  }

  gt::detail::GrowingRows rows_;
  /// The slice of each row.
  std::vector<std::unique_ptr<Slice>> slices_;
};

}  // namespace gtc::monitor

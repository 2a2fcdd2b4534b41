// The values of `--each` in one conversation, and the groups that they form. See Note [Slices].
#pragma once

#include <llvm/ADT/simple_ilist.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "monitor/engine/clock.h"
#include "monitor/loop/timer_queue.h"
#include "runtime/gt/growing_rows.hpp"

namespace gtc::monitor {

struct SliceGroup;

struct Slice : llvm::ilist_node<Slice> {
  gt::detail::GrowingRows::Row row = 0;
  SliceGroup* group = nullptr;
  /// When it came to its group, by a count of the moves of all the conversation's slices.
  std::uint64_t arrival = 0;
  History history = {};
  /// While it is in a group, only the timers that are its own are armed here.
  Timers timers = {};
};

/// Slices in the order of their arrival. Most are added in that order, so the list is sorted only
/// when it is read.
class SliceList {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  auto begin() const {
    if (!std::exchange(is_sorted_, true))
      slices_.sort([](const Slice& a, const Slice& b) { return a.arrival < b.arrival; });
    return slices_.begin();
  }
  auto end() const { return slices_.end(); }
  Slice& front() const { return *begin(); }

  void add(Slice& slice) {
    is_sorted_ = is_sorted_ && latest_ <= slice.arrival;
    latest_ = std::max(latest_, slice.arrival);
    slices_.push_back(slice);
    ++size_;
  }
  void remove(Slice& slice) {
    slices_.remove(slice);
    --size_;
  }

 private:
  mutable llvm::simple_ilist<Slice> slices_;
  mutable bool is_sorted_ = true;
  std::uint64_t latest_ = 0;
  std::size_t size_ = 0;
};

/// Slices that are in one state. See Note [Common timers].
struct SliceGroup {
  /// The due time, in `timers`, of a timer that each member has for itself.
  static constexpr gt::detail::Tick own = gt::detail::never - 1;

  /// For a shared run: false if every value that it is known to have stood for has left it. It then
  /// stands only for the forgotten ones, which may have come back too.
  bool is_certain() const { return !members.empty() || is_presumed; }

  /// The slice must not be among the members of any group.
  void add(Slice& slice, std::uint64_t arrival) {
    slice.group = this;
    slice.arrival = arrival;
    members.add(slice);
  }
  void move_members_to(SliceGroup& other,
                       llvm::function_ref<std::uint64_t(const Slice&)> arrival_of) {
    while (!members.empty()) {
      Slice& slice = members.front();
      members.remove(slice);
      other.add(slice, arrival_of(slice));
    }
  }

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
  SliceList members = {};
  TimerHandle handle = {};
  /// What it is filed under, if it is no shared run: its state's hash and serial number, and a
  /// digest of which timers are armed and which are `own`.
  std::array<std::uint64_t, 3> key = {};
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
    Slice& slice = *slices_.emplace_back(std::make_unique<Slice>());
    slice.row = rows_.size();
    return slice;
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

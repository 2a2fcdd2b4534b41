// The times that a monitor with timers is given, and what it returns when timers fire.
#ifndef GT_V2_TIME_HPP
#define GT_V2_TIME_HPP

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/gt/timers.hpp"

namespace gt {
inline namespace v2 {

/// A time, made from a time point of any clock or from a duration since any start. A time more than
/// 292 years from that start is clamped.
class Time {
 public:
  template <class Rep, class Period>
  constexpr Time(std::chrono::duration<Rep, Period> since_epoch)
      : since_epoch_(since_epoch < std::chrono::duration<double>::zero() ? -reach : reach) {
    const std::chrono::duration<double> rough = since_epoch;
    if (rough > -reach && rough < reach)
      since_epoch_ = std::chrono::round<std::chrono::nanoseconds>(since_epoch);
  }

  template <class Clock, class Duration>
  constexpr Time(std::chrono::time_point<Clock, Duration> point) : Time(point.time_since_epoch()) {}

  constexpr std::chrono::nanoseconds time_since_epoch() const { return since_epoch_; }

  /// This time as a time point of `Clock`, rounded up so that it can be waited for.
  template <class Clock>
  constexpr typename Clock::time_point on() const {
    return typename Clock::time_point(std::chrono::ceil<typename Clock::duration>(since_epoch_));
  }

  friend constexpr bool operator==(Time a, Time b) { return a.since_epoch_ == b.since_epoch_; }
  friend constexpr bool operator<(Time a, Time b) { return a.since_epoch_ < b.since_epoch_; }
  friend constexpr bool operator!=(Time a, Time b) { return !(a == b); }
  friend constexpr bool operator>(Time a, Time b) { return b < a; }
  friend constexpr bool operator<=(Time a, Time b) { return !(b < a); }
  friend constexpr bool operator>=(Time a, Time b) { return !(a < b); }

 private:
  static constexpr std::chrono::hours reach{292 * 8766};

  std::chrono::nanoseconds since_epoch_;
};

namespace detail {

/// A vector of a fixed capacity, which never allocates.
template <class Item, std::size_t capacity>
class List {
 public:
  constexpr const Item* begin() const { return items_.data(); }
  constexpr const Item* end() const { return begin() + size_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr Item operator[](std::size_t position) const { return items_[position]; }

  constexpr void add_once(Item item) {
    for (const Item& each : *this) {
      if (each == item) return;
    }
    add(item);
  }

  constexpr void add(Item item) {
    GT_V2_ASSERT(size_ < capacity && "the capacity covers all that one `advance` can fire");
    items_[size_++] = item;
  }

 private:
  std::array<Item, capacity> items_{};
  std::size_t size_ = 0;
};

/// Writes the end of a saved state: `now` and then each due time, in 8 little-endian bytes each.
template <std::size_t count>
constexpr void save_timers(std::uint8_t* bytes, Tick now, const std::array<Tick, count>& dues) {
  for (std::size_t i = 0; i < 8 * (count + 1); ++i)
    bytes[i] = static_cast<std::uint8_t>(
        static_cast<std::uint64_t>(i < 8 ? now : dues[(i / 8) - 1]) >> (8 * (i % 8)));
}

template <std::size_t count>
constexpr void restore_timers(const std::uint8_t* bytes, Tick& now, std::array<Tick, count>& dues) {
  for (std::size_t i = 0; i <= count; ++i) {
    std::uint64_t number = 0;
    for (std::size_t j = 0; j < 8; ++j) number |= std::uint64_t{bytes[(8 * i) + j]} << (8 * j);
    (i == 0 ? now : dues[i - 1]) = static_cast<Tick>(number);
  }
}

}  // namespace detail

/// What happened while time passed: a range of the timeouts that fired, in order.
template <class Symbol, std::size_t timeouts, std::size_t deadlines>
struct Fired : detail::List<Symbol, timeouts> {
  /// A range of the deadlines that were missed, each once, in the words of the spec.
  detail::List<std::string_view, deadlines> missed;
  /// Whether the next timeout was refused as `overflow`. The monitor's time stops at that timeout.
  bool overflowed = false;
};

}  // namespace v2
}  // namespace gt

#endif

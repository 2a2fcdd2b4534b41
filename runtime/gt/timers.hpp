// The timers of timeouts and deadlines, on a clock that the caller owns.
#ifndef GT_V2_TIMERS_HPP
#define GT_V2_TIMERS_HPP

#include <algorithm>
#include <cstdint>
#include <limits>

#include "runtime/gt/invariant.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Timers]
//
// A timer belongs to a timeout, which is a message that the clock sends, or to a deadline, which an
// event must meet. The timers of one conversation are `now`, the time that it has reached, and an
// array `dues` with the due time of each timer.
//
// An event at exactly the due time is in time, so a timer fires only once time has passed it. A
// timeout that the state does not allow stays armed, and fires as soon as a later state allows it.
//
// An event counts for a timer if it matches a message that the timer names, whichever message of
// the type took it. The tables list what each symbol can do to the timers. If such a message has a
// `where`, the caller tests that before the step, with the variables as they are then.

/// A time or a duration, in the unit of the durations in the tables.
using Tick = std::int64_t;

/// The value of `now` until the caller first gives a time. It is the earliest possible gt::Time.
/// Timers that are armed in the meantime count from the first time that is given.
inline constexpr Tick no_time = Tick{-292} * 8766 * 3600 * 1000000000;
/// A due time that never comes.
inline constexpr Tick never = std::numeric_limits<Tick>::max() - 1;
/// The due time of a timer that is not running.
inline constexpr Tick unarmed = never + 1;

struct TimerRule {
  Tick duration;
  /// For a timeout, the symbol that it fires. Timeouts are in the order of their symbols.
  std::uint32_t symbol;
};

/// What an event does to one timer.
struct TimerEffect {
  std::uint32_t timer;
  /// True if the event starts the timer, and false if it meets the deadline. A symbol's effects
  /// that meet deadlines come first.
  bool arms;
};

/// How a symbol bears on the timers. Its effects end where those of the next symbol begin.
struct TimedSymbol {
  std::uint32_t first_effect;
  bool is_timeout;
};

struct TimerTables {
  /// The timeouts come first, and the rest are deadlines.
  std::uint32_t timeout_count;
  std::uint32_t timer_count;
  const TimerRule* timers;
  const TimedSymbol* symbols;
  const TimerEffect* effects;
};

/// When a timer that starts at `now` is due. The sum saturates below `never`.
constexpr Tick due_time(const TimerRule& timer, Tick now) {
  return std::min(now, never - 1 - timer.duration) + timer.duration;
}

/// Updates `dues` for an accepted event. A running timeout starts afresh, but a running deadline
/// keeps its due time. `applies(i)` tells whether the event meets the `where` that
/// `tables.effects[i]` depends on.
template <class Applies>
constexpr void set_timers(const TimerTables& tables, Tick now, Tick* dues, std::uint32_t symbol,
                          Applies applies) {
  for (std::uint32_t i = tables.symbols[symbol].first_effect;
       i < tables.symbols[symbol + 1].first_effect; ++i) {
    if (!applies(i)) continue;
    const TimerEffect effect = tables.effects[i];
    if (!effect.arms) {
      GT_V2_ASSERT(effect.timer >= tables.timeout_count && "only a deadline can be met");
      dues[effect.timer] = unarmed;
    } else if (effect.timer < tables.timeout_count || dues[effect.timer] == unarmed) {
      dues[effect.timer] = due_time(tables.timers[effect.timer], now);
    }
  }
}

/// The same for a symbol whose effects depend on no `where`.
constexpr void set_timers(const TimerTables& tables, Tick now, Tick* dues, std::uint32_t symbol) {
  set_timers(tables, now, dues, symbol, [](std::uint32_t /*effect*/) { return true; });
}

/// The timer that would fire first among those due before `limit`, or `timer_count` if none would.
/// `expected()` gives the symbols that the state allows, in order. It is called only if a timeout
/// is due.
template <class Expected>
constexpr std::uint32_t next_timer(const TimerTables& tables, Tick now, const Tick* dues,
                                   Tick limit, Expected expected) {
  std::uint32_t next = tables.timer_count;
  const auto consider = [&](std::uint32_t timer) {
    if (dues[timer] < limit &&
        (next == tables.timer_count || std::max(dues[timer], now) < dues[next]))
      next = timer;
  };
  std::uint32_t timer = 0;
  while (timer < tables.timeout_count && dues[timer] >= limit) ++timer;
  if (timer < tables.timeout_count) {
    for (const auto each : expected()) {
      const auto symbol = static_cast<std::uint32_t>(each);
      while (timer < tables.timeout_count && tables.timers[timer].symbol < symbol) ++timer;
      if (timer < tables.timeout_count && tables.timers[timer].symbol == symbol) consider(timer);
    }
  }
  for (timer = tables.timeout_count; timer < tables.timer_count; ++timer) consider(timer);
  return next;
}

/// Moves `now` on to `until`, but never back. For each timer that fires on the way it calls
/// `fire(timer)`, which must step the state if the timer is a timeout. If `fire` returns false,
/// this stops there and returns false.
template <class Expected, class Fire>
constexpr bool advance(const TimerTables& tables, Tick& now, Tick* dues, Tick until,
                       Expected expected, Fire fire) {
  for (std::uint32_t timer = 0; now == no_time && timer < tables.timer_count; ++timer) {
    if (dues[timer] < never) dues[timer] = due_time(tables.timers[timer], until);
  }
  until = std::max(until, now);
  const bool is_any_due = next_timer(tables, now, dues, until, expected) < tables.timer_count;
  // Overdue timeouts, which the last event has allowed, fire before one that is due exactly `now`.
  for (Tick limit = now; is_any_due;) {
    const std::uint32_t timer = next_timer(tables, now, dues, limit, expected);
    if (timer == tables.timer_count) {
      if (limit == until) break;
      limit = until;
      continue;
    }
    now = std::max(now, dues[timer]);
    GT_V2_ASSERT(now <= until && "a timer never fires after the time that was given");
    if (!fire(timer)) return false;
    dues[timer] = unarmed;
    if (timer < tables.timeout_count) set_timers(tables, now, dues, tables.timers[timer].symbol);
  }
  now = until;
  GT_V2_ASSERT(next_timer(tables, now, dues, now, expected) == tables.timer_count &&
               "no timer that could fire is left overdue");
  return true;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

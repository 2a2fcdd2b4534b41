// Timers that have keys or a computed duration, and the time as conditions read it.
#ifndef GT_V2_DYNAMIC_TIMERS_HPP
#define GT_V2_DYNAMIC_TIMERS_HPP

#include <algorithm>
#include <cstdint>
#include <limits>

#include "runtime/gt/event.hpp"
#include "runtime/gt/timers.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Dynamic timers]
//
// This extends Note [Timers]. A protocol with such timers has two *slots* for each timer: first all
// the due times, and then all the *origins*. Every slot is a time on the caller's clock, so moving
// that clock moves them all alike.
//
// The origin of a conversation's timer is when it was armed, which tells the duration that applied.
//
// A keyed timer stands for many, which are the rows of a map in the state. Actions that the
// compiler has made keep that map: see Note [Timers as maps]. They run after the step of an event,
// as its symbol's effects on the timer. The rows count *ticks* from the timer's origin, which is
// the start of the conversation, so that no row changes when the clock is moved. The timer's due
// time is a copy of the earliest row's, and so the rules for choosing the next timer are the same
// for all.
//
// If the events so far can be read in several ways, the readings may disagree on a duration, or on
// whether a key's deadline is armed. The timer is then *unclear*. It is due at the earliest of
// their times, and if it gets there, the verdict is `overflow`.

/// The latest tick at which a row can be due. The numbers above it mark the rows that are not.
inline constexpr Tick last_due = never - 8;
inline constexpr Tick unclear_duration = -1;

struct DynamicRule {
  bool is_keyed;
  bool is_computed;
  /// For a keyed timer, the actions that LoweredTimer describes.
  std::uint32_t expand;
  std::uint32_t dismiss;
};

struct DynamicTables {
  const TimerTables* timers;
  const DynamicRule* rules;
  /// For each of the effects in `timers` that is on a keyed timer, its action.
  const std::uint32_t* actions;
  Tick per_second;
  Tick max_duration;
};

/// What can be asked of a keyed timer: the least due time of its rows, or the due time or the
/// duration of the row that has the event's keys.
enum class TimerQuery : std::uint8_t { first_due, due, duration };

/// An action on the rows of a timer, with the values that it reads as Op::ticks and Op::duration.
struct RowChange {
  std::uint32_t timer;
  std::uint32_t action;
  Tick due = 0;
  Tick duration = 0;
};

/// A timer that has run out. The reason is `accepted` for a timeout, `deadline` or `overflow`.
struct Expiry {
  Reason reason;
  std::uint32_t timer;
  Tick due;
  Tick duration;
};

/// The timers of one conversation, for the time of a call. A `Run` has the conversation's state and
/// a present event, and these members:
///
///   expected()                       as for `next_timer`
///   for_each_reading(visit)          calls `visit(values)` for each alternative
///   Tick read(query, timer, values)
///   double seconds(timer, values)    a computed duration, or the largest double if that overflows
///   bool apply(change)               runs an action on every alternative
///   begin(now)                       makes the firing of a timer the present event
///   load_keys(timer, values)         gives that event a copy of the keys of the earliest row
///   Reason take(symbol)              steps the state by that event, which is a timeout
///   report(expiry)
template <class Run>
class DynamicTimers {
 public:
  constexpr DynamicTimers(const DynamicTables& tables, Tick& now, Tick* slots, Run& run)
      : tables_(tables), timers_(*tables.timers), now_(now), dues_(slots), run_(run) {}

  /// Does what `set_timers` does, after the step of the present event. Returns false if a map is
  /// full, and then some of the effects may have been had.
  template <class Applies>
  [[gnu::always_inline]] constexpr bool note(std::uint32_t symbol, Applies applies) {
    for (std::uint32_t i = timers_.symbols[symbol].first_effect;
         i < timers_.symbols[symbol + 1].first_effect; ++i) {
      if (!applies(i)) continue;
      const TimerEffect effect = timers_.effects[i];
      if (tables_.rules[effect.timer].is_keyed) {
        if (!change_rows(effect, tables_.actions[i])) return false;
      } else if (!effect.arms) {
        dues_[effect.timer] = unarmed;
      } else if (effect.timer < timers_.timeout_count || dues_[effect.timer] == unarmed) {
        const Length length = length_of(effect.timer);
        dues_[effect.timer] = later(now_, length.least);
        origin(effect.timer) = length.is_clear ? now_ : never;
      }
    }
    return true;
  }

  /// Does what the function `advance` does.
  constexpr bool advance(Tick until) {
    for (std::uint32_t i = 0; now_ == no_time && i < 2 * timers_.timer_count; ++i) {
      if (dues_[i] < never) dues_[i] = later(until, dues_[i] - no_time);
    }
    until = std::max(until, now_);
    for (Tick limit = now_;;) {
      const std::uint32_t timer =
          next_timer(timers_, now_, dues_, limit, [this] { return run_.expected(); });
      if (timer != timers_.timer_count) {
        now_ = std::max(now_, dues_[timer]);
        if (!fire(timer)) return false;
      } else if (limit != until) {
        limit = until;
      } else {
        now_ = until;
        return true;
      }
    }
  }

  /// Makes an armed timer the present event, with the keys that are due first, and tells how it
  /// would run out.
  constexpr Expiry select(std::uint32_t timer) {
    GT_V2_ASSERT(dues_[timer] < never && "the timer is armed");
    const bool is_timeout = timer < timers_.timeout_count;
    Expiry expiry{is_timeout ? Reason::accepted : Reason::deadline, timer, dues_[timer], 0};
    run_.begin(now_);
    if (tables_.rules[timer].is_keyed) {
      expiry.duration = select_row(timer);
    } else {
      expiry.duration = origin(timer) == never ? unclear_duration : dues_[timer] - origin(timer);
    }
    if (expiry.duration == unclear_duration) expiry.reason = Reason::overflow;
    return expiry;
  }

  /// Lets an armed timer run out, for one key if it has keys. Returns false after an `overflow`.
  constexpr bool fire(std::uint32_t timer) {
    Expiry expiry = select(timer);
    const DynamicRule& rule = tables_.rules[timer];
    const std::uint32_t symbol = timers_.timers[timer].symbol;
    if (expiry.reason == Reason::accepted) expiry.reason = run_.take(symbol);
    const bool is_taken = expiry.reason == Reason::accepted;
    if (!is_taken && !rule.is_keyed && expiry.reason != Reason::deadline)
      expiry.reason = Reason::overflow;
    // Any other reason is that of a timeout which the state allows only for other keys.
    if (is_taken || expiry.reason == Reason::deadline || expiry.reason == Reason::overflow)
      run_.report(expiry);
    if (expiry.reason == Reason::overflow) return false;
    if (!rule.is_keyed) {
      dues_[timer] = unarmed;
    } else if (!is_taken) {
      change_rows({timer, false}, rule.dismiss);
    }
    return !is_taken || note(symbol, [](std::uint32_t /*effect*/) { return true; });
  }

 private:
  struct Length {
    Tick least;
    bool is_clear;
  };

  static constexpr Tick later(Tick time, Tick length) { return due_time({length, 0}, time); }
  constexpr Tick& origin(std::uint32_t timer) { return dues_[timers_.timer_count + timer]; }

  /// The seconds are split first, since a double cannot hold a hundred years in nanoseconds.
  constexpr Tick ticks_of(double seconds) const {
    if (seconds <= 0) return 0;
    const Tick most_seconds = tables_.max_duration / tables_.per_second;
    if (seconds >= static_cast<double>(most_seconds)) return tables_.max_duration;
    const auto whole = static_cast<Tick>(seconds);
    const double halves =
        (seconds - static_cast<double>(whole)) * static_cast<double>(2 * tables_.per_second);
    return (whole * tables_.per_second) + ((static_cast<Tick>(halves) + 1) / 2);
  }

  [[gnu::always_inline]] constexpr Length length_of(std::uint32_t timer) {
    if (!tables_.rules[timer].is_computed) return {timers_.timers[timer].duration, true};
    Tick least = tables_.max_duration;
    Tick most = 0;
    run_.for_each_reading([&](const auto& values) {
      const Tick length = ticks_of(run_.seconds(timer, values));
      least = std::min(least, length);
      most = std::max(most, length);
    });
    return {least, most <= least};
  }

  [[gnu::always_inline]] constexpr Tick first_due(std::uint32_t timer) {
    Tick first = unarmed;
    run_.for_each_reading([&](const auto& values) {
      first = std::min(first, run_.read(TimerQuery::first_due, timer, values));
    });
    return first;
  }

  [[gnu::always_inline]] constexpr bool change_rows(TimerEffect effect, std::uint32_t action) {
    const Length length = effect.arms ? length_of(effect.timer) : Length{0, true};
    const std::uint64_t passed =
        static_cast<std::uint64_t>(now_) - static_cast<std::uint64_t>(origin(effect.timer));
    const auto most = static_cast<std::uint64_t>(last_due - length.least);
    const Tick due = static_cast<Tick>(std::min(passed, most)) + length.least;
    if (!run_.apply({effect.timer, action, due, length.is_clear ? length.least : unclear_duration}))
      return false;
    const Tick first = first_due(effect.timer);
    dues_[effect.timer] = first > last_due ? unarmed : later(origin(effect.timer), first);
    return true;
  }

  /// Loads the keys that are due first, and returns their duration.
  constexpr Tick select_row(std::uint32_t timer) {
    run_.apply({timer, tables_.rules[timer].expand});
    const Tick first = first_due(timer);
    Tick duration = 0;
    bool is_found = false;
    run_.for_each_reading([&](const auto& values) {
      if (is_found || run_.read(TimerQuery::first_due, timer, values) != first) return;
      is_found = true;
      run_.load_keys(timer, values);
      duration = run_.read(TimerQuery::duration, timer, values);
    });
    run_.for_each_reading([&](const auto& values) {
      if (timer >= timers_.timeout_count && run_.read(TimerQuery::due, timer, values) != first)
        duration = unclear_duration;
    });
    return duration;
  }

  const DynamicTables& tables_;
  const TimerTables& timers_;
  Tick& now_;
  Tick* dues_;
  Run& run_;
};

/// Fills the slots of a conversation that starts at `now`.
constexpr void start_slots(const DynamicTables& tables, Tick now, Tick* slots) {
  const std::uint32_t count = tables.timers->timer_count;
  for (std::uint32_t timer = 0; timer < count; ++timer) {
    slots[timer] = unarmed;
    slots[count + timer] = tables.rules[timer].is_keyed ? now : unarmed;
  }
}

/// The value of `now` in a condition: a time in seconds, or 0 before any time has been given.
constexpr double in_seconds(Tick time, Tick per_second) {
  const Tick whole = time == no_time ? 0 : time / per_second;
  const Tick rest = time == no_time ? 0 : time % per_second;
  return static_cast<double>(whole) + (static_cast<double>(rest) / static_cast<double>(per_second));
}

/// `a - b`, for comparing two sums of which one has `now`. A double cannot hold a tenth of a
/// second, so a difference that is no more than the rounding of `now` counts as none.
constexpr double time_difference(double a, double b, double now) {
  const double rounding = (now < 0 ? -now : now) * std::numeric_limits<double>::epsilon();
  return a - b > rounding || b - a > rounding ? a - b : 0;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

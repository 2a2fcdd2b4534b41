// The timers of timeouts and deadlines, on a clock that the caller owns. The rules are those of
// Note [Timers] and Note [Dynamic timers] in gtc's source.
#ifndef GT_V2_TIMERS_H
#define GT_V2_TIMERS_H

#include "gt/actions.h"

/// A timeout that has fired, or a deadline that has been missed.
typedef struct gt_firing {
  bool is_missed;
  /// The symbol of a timeout.
  uint32_t timeout;
  /// A deadline, in the words of the spec.
  gt_text deadline;
  int64_t due;
  int64_t duration;
  /// The keys of a timer that has some. They last until the function returns.
  const gt_field* keys;
  size_t key_count;
} gt_firing;

/// It must not change the monitor.
typedef void gt_on_firing(void* context, const gt_firing* firing);

/// A due time that never comes, that of a timer which is not running, and the latest at which the
/// row of a keyed timer can be due.
#define GT_NEVER (INT64_MAX - 1)
#define GT_UNARMED INT64_MAX
#define GT_LAST_DUE (GT_NEVER - 8)

/// The timeouts come first, and the rest are deadlines.
typedef struct gt_timer {
  int64_t duration;
  uint32_t symbol;
  bool is_keyed;
  /// The actions that bring the keys which are due first into view, and that disarm those.
  uint32_t expand;
  uint32_t dismiss;
  gt_text deadline;
} gt_timer;

/// What the events of a symbol do to one timer, if they meet the action `condition`.
typedef struct gt_effect {
  uint32_t timer;
  /// False if the event meets the deadline.
  bool arms;
  bool reads_event;
  uint32_t condition;
  /// For a keyed timer: the action that changes its rows, and one that tests their room.
  uint32_t action;
  uint32_t probe;
} gt_effect;

/// The effects of a symbol end where those of the next begin.
typedef struct gt_timed_symbol {
  uint32_t first_effect;
  bool is_timeout;
} gt_timed_symbol;

/// The time that a monitor reaches when it is given `time`. It never goes back.
static inline int64_t gt_time_after(int64_t now, int64_t time) {
  if (time > -GT_NO_TIME) time = -GT_NO_TIME;
  return time > now ? time : now;
}

/// The duration of a timer that was armed before any time was given, and is due at `due`. A
/// restored state may hold any number.
static inline int64_t gt_time_since_none(int64_t due) {
  if (due < GT_NO_TIME) return 0;
  return (due < 0 ? due : 0) - GT_NO_TIME;
}

/// The sum saturates below GT_NEVER.
static inline int64_t gt_later(int64_t time, int64_t length) {
  return (time < GT_NEVER - 1 - length ? time : GT_NEVER - 1 - length) + length;
}

/// The seconds are split first, since a double cannot hold a hundred years in nanoseconds.
static inline int64_t gt_nanoseconds(double seconds, int64_t most) {
  const int64_t most_seconds = most / 1000000000;
  if (seconds <= 0) return 0;
  if (seconds >= (double)most_seconds) return most;
  const int64_t whole = (int64_t)seconds;
  return (whole * 1000000000) + (((int64_t)((seconds - (double)whole) * 2e9) + 1) / 2);
}

/// The value of `now` in a condition. It is 0 before any time has been given.
static inline double gt_seconds(int64_t time) {
  const int64_t whole = time / 1000000000;
  return time == GT_NO_TIME ? 0 : (double)whole + ((double)(time % 1000000000) / 1e9);
}

#endif

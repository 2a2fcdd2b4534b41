// Lets time pass for a run of a protocol, and fires its timers. See Note [Timers].
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <optional>

#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

/// The timers of one run of the protocol.
struct Timers {
  /// Makes `now` this earlier time. Each timer keeps the time that it has left.
  void set_back(Duration time);

  gt::detail::Tick now = gt::detail::no_time;
  /// The due time of each timer, or `unarmed`. If some timer is dynamic, their origins follow: see
  /// Note [Dynamic timers].
  llvm::SmallVector<gt::detail::Tick, 1> dues = {};
  /// For each deadline that is armed, the event that it counts from.
  llvm::SmallVector<History::Entry, 1> starts = {};
};

/// A timeout that has fired, or a deadline that has been missed.
struct Firing {
  /// `accepted` for a timeout, `overflow` for one that the engine cannot follow, or `deadline`.
  gt::Reason reason;
  TimerId timer;
  /// The timeout itself, or the event that the deadline counts from.
  History::Entry event;
  Duration due;
  /// The time since the timer was armed. Absent for a deadline that is missed early, because the
  /// run has finished.
  std::optional<Duration> waited;
  RunState run;
  /// The duration for which the timer was armed. It is negative if the reason is `overflow` because
  /// the readings of the conversation disagree on the timer.
  Duration duration = {};
  /// For a timer that has keys, the `key_columns` of each in turn.
  Literals keys = {};
};

using OnFiring = llvm::function_ref<void(const Firing&)>;

/// The rules for timers, applied to the states of a LazyDfa. It has no state of its own.
class Clock {
 public:
  /// `starts_anywhere` says that conversations may have begun before the log did.
  explicit Clock(LazyDfa& dfa, bool starts_anywhere = false)
      : dfa_(dfa), tables_(dfa.program().timers()), starts_anywhere_(starts_anywhere) {}

  /// If this is false, no timer can ever fire and nothing reads `now`, so the other functions need
  /// not be called.
  bool is_needed() const { return dfa_.program().needs_clock(); }

  Timers start(Duration now) const;

  /// Arms and meets timers for an event, after the step by which it led to `state`.
  void note(Timers& timers, State& state, const AcceptedEvent& event, Parts parts) const;

  /// Whether a run will go on as one that has these `fresh` timers in the state `start`. A timeout
  /// that is left armed makes no difference, if it cannot fire before it is armed again.
  bool is_like(const Timers& timers, const State& state, const Timers& fresh,
               const State& start) const;

  /// Lets time pass, and steps `state` by each timeout that fires. `latest` is the position of the
  /// run's last event. Returns false after an `overflow`.
  bool advance(Timers& timers, State& state, Duration until, LogLine latest,
               OnFiring on_firing) const;

  /// Misses the open deadlines of a run that is finished.
  void expire(Timers& timers, State& state, OnFiring on_firing) const;

  /// The timer that fires first, unless an event comes before it.
  std::optional<TimerId> next(const Timers& timers, const State& state) const;
  /// When that is due. Timers that are not due before `limit` are left out.
  std::optional<Duration> next_due(const Timers& timers, const State& state,
                                   gt::detail::Tick limit = gt::detail::never) const;
  /// Whether a timer would fire on the way to `time`.
  bool has_due(const Timers& timers, const State& state, Duration time) const {
    return std::ranges::any_of(dues(timers), [&](auto due) { return due < time.count(); }) &&
           next_due(timers, state, time.count());
  }
  /// How a timer would fire, for the keys that are due first. Nothing if it is not armed.
  std::optional<Firing> armed(Timers timers, State state, TimerId timer) const;

  // For callers that keep the timers of a run in several places.

  IdRange<TimerId> timers() const { return IdRange<TimerId>(tables_.timer_count); }
  bool is_deadline(TimerId timer) const { return index(timer) >= tables_.timeout_count; }
  bool has_keys(TimerId timer) const {
    return !dfa_.program().protocol().timers[timer].keys.empty();
  }
  /// Whether it is a deadline, or a timeout that the state allows.
  bool may_fire(TimerId timer, const State& state) const;
  llvm::ArrayRef<gt::detail::Tick> dues(const Timers& timers) const {
    return {timers.dues.data(), tables_.timer_count};
  }
  History::Entry start_of(TimerId deadline, const Timers& timers) const {
    return timers.starts[index(deadline) - tables_.timeout_count];
  }
  /// Copies all that is known of one timer.
  void copy(TimerId timer, const Timers& from, Timers& to) const;
  /// Whether `copy` would change nothing.
  bool is_same(TimerId timer, const Timers& first, const Timers& second) const;

 private:
  class Run;

  void allow_for_earlier_timers(const Timers& timers, State& state) const;

  LazyDfa& dfa_;
  const gt::detail::TimerTables& tables_;
  bool starts_anywhere_;
};

}  // namespace gtc::monitor

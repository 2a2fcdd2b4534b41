// Lets time pass for a run of a protocol, and fires its timers. See Note [Timers].
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

/// The timers of one run of the protocol.
struct Timers {
  /// Makes `now` this earlier time. Each timer keeps the time that it has left.
  void set_back(Duration time);

  gt::detail::Tick now = gt::detail::no_time;
  /// The due time of each timer, or `unarmed`.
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
};

using OnFiring = llvm::function_ref<void(const Firing&)>;

/// The rules for timers, applied to the states of a LazyDfa. It has no state of its own.
class Clock {
 public:
  /// `starts_anywhere` says that conversations may have begun before the log did.
  explicit Clock(LazyDfa& dfa, bool starts_anywhere = false)
      : dfa_(dfa), tables_(dfa.program().timers()), starts_anywhere_(starts_anywhere) {}

  /// If this is false, no timer can ever fire, and the other functions need not be called.
  bool is_needed() const { return dfa_.program().needs_clock(); }

  Timers start(Duration now) const;

  /// Arms and meets timers for an event, after the step by which it led to `state`.
  void note(Timers& timers, State& state, const AcceptedEvent& event) const;

  /// Whether a step from `before` to `after` can change the timers of a run, or make one of them
  /// fire sooner.
  bool is_affected(const State& before, SymbolId symbol, const State& after) const;

  /// Whether a run will go on as one that has these `fresh` timers in the state `start`. A timeout
  /// that is left armed makes no difference, if it cannot fire before it is armed again.
  bool is_like(const Timers& timers, const State& state, const Timers& fresh,
               const State& start) const;

  /// Lets time pass, and steps `state` by each timeout that fires. `latest` is the position of the
  /// run's last event. Returns false after an `overflow`.
  bool advance(Timers& timers, State& state, Duration until, LogLine latest,
               OnFiring on_firing) const;

  /// Misses the open deadlines of a run that is finished.
  void expire(Timers& timers, const State& state, OnFiring on_firing) const;

  /// The timer that fires first, unless an event comes before it.
  std::optional<TimerId> next(const Timers& timers, const State& state) const;
  std::optional<Duration> next_due(const Timers& timers, const State& state) const;

 private:
  void note_starts(Timers& timers, const AcceptedEvent& event, History::Entry entry) const;
  History::Entry as_start(std::uint32_t timer, const AcceptedEvent& event,
                          History::Entry entry) const;
  void allow_for_earlier_timers(const Timers& timers, State& state) const;

  LazyDfa& dfa_;
  const gt::detail::TimerTables& tables_;
  bool starts_anywhere_;
};

}  // namespace gtc::monitor

// Time, for the states of a checker. See Note [Timers].
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

#include "compiler/branches/timer_system.h"
#include "monitor/engine/history.h"
#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

/// Those of one run of the protocol.
struct Timers {
  /// Makes `now` this earlier time. Each timer keeps the time that it has left.
  void set_back(Duration time);

  gt::detail::Tick now = gt::detail::no_time;
  llvm::SmallVector<gt::detail::Tick, 1> dues = {};
  /// For each deadline that is armed, the event that it counts from.
  llvm::SmallVector<History::Entry, 1> starts = {};
};

struct Firing {
  /// `accepted` for a timeout, `overflow` for one that the engine cannot follow, or `deadline`.
  gt::Reason reason;
  TimerId timer;
  /// The timeout itself, or the event that the deadline counts from.
  History::Entry event;
  Duration due;
  /// Since the timer was armed. Nothing if the run is over, and no time could help.
  std::optional<Duration> waited;
  RunState standing;
};

using OnFiring = llvm::function_ref<void(const Firing&)>;

class Clock {
 public:
  explicit Clock(LazyDfa& dfa);

  /// Whether `main` reaches a timeout, or an event that arms a deadline. If not, the rest need not
  /// be called.
  bool is_needed() const { return is_needed_; }

  Timers start(Duration now) const;

  /// Follows the step by which `event` led to `state`.
  void note(Timers& timers, State& state, const Taken& event) const;

  /// Whether that step can change the timers of a run, or make one of them fire sooner.
  bool is_affected(const State& before, SymbolId symbol, const State& after) const;

  /// Whether a run will go on as one that has these `fresh` timers in the state `start`. A timeout
  /// that is left armed makes no difference, if it cannot fire before it is armed again.
  bool is_like(const Timers& timers, const State& state, const Timers& fresh,
               const State& start) const;

  /// `latest` is the position that timeouts get. Returns false after an `overflow`.
  bool advance(Timers& timers, State& state, Duration until, Position latest,
               OnFiring on_firing) const;

  /// Misses the open deadlines of a run that is finished.
  void expire(Timers& timers, const State& state, OnFiring on_firing) const;

  /// The timer that fires first, unless an event comes before it.
  std::optional<TimerId> next(const Timers& timers, const State& state) const;
  std::optional<Duration> next_due(const Timers& timers, const State& state) const;

 private:
  void note_starts(Timers& timers, const Taken& event, History::Entry entry) const;
  History::Entry as_start(std::uint32_t timer, const Taken& event, History::Entry entry) const;
  void allow_for_earlier_timers(const Timers& timers, State& state) const;

  LazyDfa& dfa_;
  TimerSystem system_;
  gt::detail::TimerTables tables_;
  bool is_needed_ = false;
};

}  // namespace gtc::monitor

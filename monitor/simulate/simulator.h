// Runs a protocol on a simulated clock that starts at zero.
#pragma once

#include <vector>

#include "compiler/model/examples.h"
#include "monitor/engine/clock.h"

namespace gtc::monitor {

/// A state with its timers. No timer is overdue, except a timeout that the state does not allow.
struct TimedState {
  Duration now() const { return Duration(timers.now); }

  State state;
  Timers timers;
};

/// An event that comes after a pause, or a wait for a timeout.
struct TimedEvent {
  Duration pause;
  Sample event;
};

/// What came of an event or a wait.
struct SimulatedStep {
  gt::Reason reason;
  /// Only meaningful if the reason is `accepted` or `deadline`.
  TimedState after;
  /// They have no `run`.
  std::vector<Firing> fired = {};
  /// The name of the event that was taken. Not set for a timeout.
  NameId name = {};
};

/// Takes steps without changing the state that they start from, so that callers can go back. That
/// copies the collections which a step changes, unless the caller moves its only copy of the state
/// in.
class Simulator {
 public:
  explicit Simulator(LazyDfa& dfa) : dfa_(dfa), clock_(dfa) {}

  LazyDfa& dfa() const { return dfa_; }
  const Clock& clock() const { return clock_; }

  /// `values` has an entry for each variable, of which only the inputs' are read.
  TimedState start(const Literals& values, Duration now = {}) const {
    return {dfa_.program().inputs().empty() ? dfa_.start() : dfa_.start_with(to_values(values)),
            clock_.start(now)};
  }

  /// An event happens at once. For a timeout, time passes until it has fired, and the reason is
  /// `unexpected` if another timeout fires first and rules it out. A timeout that has keys fires
  /// for those that are due first, whatever the parts of `event`.
  SimulatedStep take(TimedState timed, const Sample& event) const;
  /// Lets the pause pass first, and goes on only if no deadline is missed in it.
  SimulatedStep take(TimedState timed, const TimedEvent& step) const;

  /// Lets time pass. The reason is `deadline` if one is missed.
  SimulatedStep wait(TimedState timed, Duration time) const;
  /// The time up to which no timer fires.
  Duration calm_until(const TimedState& timed) const;

 private:
  SimulatedStep wait_for(TimedState timed, TimerId timeout) const;

  LazyDfa& dfa_;
  Clock clock_;
};

}  // namespace gtc::monitor

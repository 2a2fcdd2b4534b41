// Runs a protocol on a simulated clock that starts at zero.
#pragma once

#include <vector>

#include "monitor/engine/clock.h"

namespace gtc::monitor {

/// A state with its timers. No timer is overdue, except a timeout that the state does not allow.
struct TimedState {
  Duration now() const { return Duration(timers.now); }

  State state;
  Timers timers;
};

/// What came of an event or a wait.
struct SimulatedStep {
  gt::Reason reason;
  /// Only meaningful if the reason is `accepted` or `deadline`.
  TimedState after;
  std::vector<Firing> fired = {};
  /// The name of the event that was taken. Not set for a timeout.
  NameId name = {};
};

/// Takes steps without changing the state that they start from, so that callers can go back.
class Simulator {
 public:
  explicit Simulator(LazyDfa& dfa) : dfa_(dfa), clock_(dfa) {}

  LazyDfa& dfa() const { return dfa_; }
  const Clock& clock() const { return clock_; }

  /// `values` has an entry for each variable, of which only the inputs' are read.
  TimedState start(const Literals& values) const {
    return {dfa_.program().inputs().empty() ? dfa_.start() : dfa_.start_with(to_values(values)),
            clock_.start({})};
  }

  /// An event happens at once. For a timeout, time passes until it has fired, and the reason is
  /// `unexpected` if another timeout fires first and rules it out. A timeout that has keys fires
  /// for those that are due first, whatever the parts of `event`.
  SimulatedStep take(const TimedState& timed, const Sample& event) const;

  /// Lets time pass. The reason is `deadline` if one is missed.
  SimulatedStep wait(const TimedState& timed, Duration time) const;

 private:
  SimulatedStep wait_for(const TimedState& timed, TimerId timeout) const;

  LazyDfa& dfa_;
  Clock clock_;
};

}  // namespace gtc::monitor

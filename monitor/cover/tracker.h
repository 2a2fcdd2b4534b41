// A simulator that tells which transitions its steps take.
#pragma once

#include <optional>

#include "monitor/cover/transitions.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {

/// An accepted event or a timeout, with what it leads to.
struct TrackedStep {
  TimedEvent event;
  Taken taken;
  TimedState after;
};

class Tracker {
 public:
  explicit Tracker(LazyDfa& dfa) : simulator_(dfa), transitions_(dfa.program()) {}

  const Simulator& simulator() const { return simulator_; }
  LazyDfa& dfa() const { return simulator_.dfa(); }
  const MonitorProgram& program() const { return dfa().program(); }
  const Transitions& transitions() const { return transitions_; }

  /// Lets time pass, and adds the transitions of the timeouts that fire. Returns the first deadline
  /// that is missed, or a timeout that the engine cannot follow.
  std::optional<Firing> wait(TimedState& timed, Duration until, Taken& taken) const;
  /// Takes an event that is no timeout, and adds its transitions. A refusal changes nothing.
  gt::Reason take(TimedState& timed, const Sample& event, Taken& taken) const;
  /// As `Simulator::take`. Returns nothing if the step is refused, or misses a deadline.
  std::optional<TrackedStep> try_step(TimedState timed, TimedEvent event) const;

 private:
  Values parts_of(const Firing& firing) const;

  Simulator simulator_;
  Transitions transitions_;
};

}  // namespace gtc::monitor

#include "monitor/cover/tracker.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace gtc::monitor {

/// The parts with which a timeout fires: its keys, and its time.
Values Tracker::parts_of(const Firing& firing) const {
  const Protocol& protocol = program().protocol();
  Values parts(protocol.expressions.part_count());
  program().stamp(parts, firing.due, 0);
  if (firing.keys.empty()) return parts;
  for (const auto& [part, key] :
       llvm::zip(protocol.lowering->timers.at(firing.timer).key_parts, firing.keys))
    parts[protocol.expressions[part].number] = to_value(key);
  return parts;
}

std::optional<Firing> Tracker::wait(TimedState& timed, Duration until, Taken& taken) const {
  std::optional<Firing> fault;
  if (!simulator_.clock().is_needed() || until < timed.now()) return fault;
  State before = timed.state;
  simulator_.clock().advance(timed.timers, timed.state, until, 0, [&](const Firing& firing) {
    if (firing.reason == gt::Reason::accepted) {
      transitions_.add_taken(before, firing.event.timeout_symbol(), parts_of(firing), taken);
      before = firing.run.state;
    } else if (!fault) {
      fault = firing;
    }
  });
  return fault;
}

gt::Reason Tracker::take(TimedState& timed, const Sample& event, Taken& taken) const {
  SimulatedStep result = simulator_.take(timed, event);
  if (result.reason != gt::Reason::accepted) return result.reason;
  Values parts = to_values(event.parts);
  program().stamp(parts, timed.now(), 0);
  transitions_.add_taken(timed.state, event.symbol, parts, taken);
  timed = std::move(result.after);
  return result.reason;
}

std::optional<TrackedStep> Tracker::try_step(TimedState timed, TimedEvent event) const {
  Taken taken;
  if (program().timer_of(event.event.symbol)) {
    const SimulatedStep fired = simulator_.take(timed, event);
    if (fired.reason != gt::Reason::accepted || wait(timed, fired.after.now(), taken))
      return std::nullopt;
  } else if ((event.pause > Duration() && wait(timed, timed.now() + event.pause, taken)) ||
             take(timed, event.event, taken) != gt::Reason::accepted) {
    return std::nullopt;
  }
  return TrackedStep{std::move(event), std::move(taken), std::move(timed)};
}

}  // namespace gtc::monitor

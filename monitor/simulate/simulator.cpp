#include "monitor/simulate/simulator.h"

#include <algorithm>
#include <utility>

namespace gtc::monitor {

using gt::Reason;

SimulatedStep Simulator::wait(const TimedState& timed, Duration time) const {
  if (timed.now() + time > max_simulated_time) return {Reason::overflow, timed};
  SimulatedStep result{Reason::accepted, timed};
  clock_.advance(result.after.timers, result.after.state, timed.now() + time, 0,
                 [&](const Firing& firing) {
                   result.fired.push_back(firing);
                   if (firing.reason != Reason::accepted) result.reason = firing.reason;
                 });
  return result;
}

SimulatedStep Simulator::take(const TimedState& timed, const Sample& event) const {
  const SymbolId symbol = event.symbol;
  auto [reason, state] = dfa_.peek(timed.state, symbol, to_values(event.parts));
  if (reason != Reason::accepted) return {reason, timed};
  const std::optional<TimerId> timer = dfa_.program().timer_of(symbol);
  if (!timer) {
    TimedState after{std::move(state), timed.timers};
    const AcceptedEvent taken = dfa_.accepted(0, symbol);
    clock_.note(after.timers, after.state, taken);
    SimulatedStep result =
        clock_.is_needed() ? wait(after, {}) : SimulatedStep{reason, std::move(after)};
    result.name = taken.name;
    return result;
  }
  constexpr std::chrono::milliseconds just_after{1};
  SimulatedStep result =
      wait(timed, Duration(timed.timers.dues[index(*timer)]) - timed.now() + just_after);
  if (result.reason == Reason::accepted &&
      std::ranges::count(result.fired, *timer, &Firing::timer) == 0)
    result.reason = Reason::unexpected;
  return result;
}

}  // namespace gtc::monitor

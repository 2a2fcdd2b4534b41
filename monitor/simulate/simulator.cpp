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
  if (const std::optional<TimerId> timer = dfa_.program().timer_of(symbol))
    return wait_for(timed, *timer);
  Values parts = to_values(event.parts);
  dfa_.program().stamp(parts, timed.now(), 0);
  auto [reason, state] = dfa_.peek(timed.state, symbol, parts);
  if (reason != Reason::accepted) return {reason, timed};
  TimedState after{std::move(state), timed.timers};
  const AcceptedEvent taken = dfa_.accepted(0, symbol);
  clock_.note(after.timers, after.state, taken, parts);
  SimulatedStep result =
      clock_.is_needed() ? wait(after, {}) : SimulatedStep{reason, std::move(after)};
  result.name = taken.name;
  return result;
}

SimulatedStep Simulator::wait_for(const TimedState& timed, TimerId timeout) const {
  const gt::detail::Tick due = timed.timers.dues[index(timeout)];
  if (clock_.has_keys(timeout)) {
    if (!clock_.may_fire(timeout, timed.state)) return {Reason::unexpected, timed};
  } else {
    const auto symbol = id_at<SymbolId>(dfa_.program().timers().timers[index(timeout)].symbol);
    const Reason reason = dfa_.verdict(timed.state, symbol);
    if (reason != Reason::accepted) return {reason, timed};
  }
  constexpr std::chrono::milliseconds just_after{1};
  SimulatedStep result = wait(timed, Duration(due) - timed.now() + just_after);
  if (result.reason == Reason::accepted &&
      std::ranges::count(result.fired, timeout, &Firing::timer) == 0)
    result.reason = Reason::unexpected;
  return result;
}

}  // namespace gtc::monitor

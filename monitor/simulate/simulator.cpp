#include "monitor/simulate/simulator.h"

#include <algorithm>
#include <utility>

namespace gtc::monitor {

using gt::Reason;

SimulatedStep Simulator::wait(TimedState timed, Duration time) const {
  const Duration until = timed.now() + time;
  if (until > max_simulated_time) return {Reason::overflow, std::move(timed)};
  SimulatedStep result{Reason::accepted, std::move(timed)};
  clock_.advance(result.after.timers, result.after.state, until, 0, [&](const Firing& firing) {
    result.fired.emplace_back(firing).run = {nullptr};
    if (firing.reason != Reason::accepted) result.reason = firing.reason;
  });
  return result;
}

SimulatedStep Simulator::take(TimedState timed, const Sample& event) const {
  const SymbolId symbol = event.symbol;
  if (const std::optional<TimerId> timer = dfa_.program().timer_of(symbol))
    return wait_for(std::move(timed), *timer);
  Values parts = to_values(event.parts);
  dfa_.program().stamp(parts, timed.now(), 0);
  auto [reason, state] = dfa_.peek(std::move(timed.state), symbol, parts);
  TimedState after{std::move(state), std::move(timed.timers)};
  if (reason != Reason::accepted) return {reason, std::move(after)};
  const AcceptedEvent taken = dfa_.accepted(0, symbol);
  clock_.note(after.timers, after.state, taken, parts);
  SimulatedStep result =
      clock_.is_needed() ? wait(std::move(after), {}) : SimulatedStep{reason, std::move(after)};
  result.name = taken.name;
  return result;
}

SimulatedStep Simulator::take(TimedState timed, const TimedEvent& step) const {
  if (step.pause == Duration()) return take(std::move(timed), step.event);
  SimulatedStep paused = wait(std::move(timed), step.pause);
  return paused.reason == Reason::accepted ? take(std::move(paused.after), step.event)
                                           : std::move(paused);
}

Duration Simulator::calm_until(const TimedState& timed) const {
  const std::optional<Duration> due =
      clock_.is_needed() ? clock_.next_due(timed.timers, timed.state) : std::nullopt;
  return due.value_or(max_simulated_time);
}

SimulatedStep Simulator::wait_for(TimedState timed, TimerId timeout) const {
  const gt::detail::Tick due = timed.timers.dues[index(timeout)];
  if (clock_.has_keys(timeout)) {
    if (!clock_.may_fire(timeout, timed.state)) return {Reason::unexpected, timed};
  } else {
    const auto symbol = id_at<SymbolId>(dfa_.program().timers().timers[index(timeout)].symbol);
    const Reason reason = dfa_.verdict(timed.state, symbol);
    if (reason != Reason::accepted) return {reason, timed};
  }
  constexpr std::chrono::milliseconds just_after{1};
  const Duration time = Duration(due) - timed.now() + just_after;
  SimulatedStep result = wait(std::move(timed), time);
  if (result.reason == Reason::accepted &&
      std::ranges::count(result.fired, timeout, &Firing::timer) == 0)
    result.reason = Reason::unexpected;
  return result;
}

}  // namespace gtc::monitor

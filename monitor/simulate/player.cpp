#include "monitor/simulate/player.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace gtc::monitor {

using gt::Reason;

Turn Player::wait(const Moment& moment, Duration time) const {
  if (moment.now() + time > max_simulated_time) return {Reason::overflow, moment};
  Turn turn{Reason::accepted, moment};
  clock_.advance(turn.after.timers, turn.after.state, moment.now() + time, 0,
                 [&](const Firing& firing) {
                   turn.fired.push_back(firing);
                   if (firing.reason != Reason::accepted) turn.reason = firing.reason;
                 });
  return turn;
}

Turn Player::take(const Moment& moment, const Sample& event) const {
  const SymbolId symbol = event.symbol;
  auto [reason, state] = dfa_.peek(moment.state, symbol, to_values(event.parts));
  if (reason != Reason::accepted) return {reason, moment};
  const std::optional<TimerId> timer = dfa_.timer_of(symbol);
  if (!timer) {
    Moment after{std::move(state), moment.timers};
    const Taken taken = dfa_.taken(0, symbol);
    clock_.note(after.timers, after.state, taken);
    Turn turn = clock_.is_needed() ? wait(after, {}) : Turn{reason, std::move(after)};
    turn.name = taken.name;
    return turn;
  }
  constexpr std::chrono::milliseconds just_after{1};
  Turn turn = wait(moment, Duration(moment.timers.dues[index(*timer)]) - moment.now() + just_after);
  if (turn.reason == Reason::accepted &&
      std::ranges::count(turn.fired, *timer, &Firing::timer) == 0)
    turn.reason = Reason::unexpected;
  return turn;
}

}  // namespace gtc::monitor

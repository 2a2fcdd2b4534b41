#include "monitor/testing/run/run.h"

#include <algorithm>
#include <utility>

#include "monitor/service/feed.h"

namespace gtc::testing {

Run::Run(const Context& context, RunObserver* observer)
    : context_(context), judge_(context, observer, service::wall_time()) {}

void Run::settle() {
  if (std::exchange(is_settled_, true)) return;
  waiter_.await_pause();
  judge_.note_chance();
}

/// The longest that gtc can listen, and still be well in time for its own deadlines.
Duration Run::time_to_spare() const {
  const monitor::Clock& clock = context_.tracker.simulator().clock();
  Duration spare = Duration::max();
  for (const TimerId timer : clock.timers()) {
    const gt::detail::Tick due = clock.dues(timed().timers)[index(timer)];
    if (due < gt::detail::never && clock.is_deadline(timer) &&
        !context_.obligations.is_their_deadline(timer))
      spare = std::min(spare, (Duration(due) - timed().now()) / 2);
  }
  return spare;
}

/// Returns whether a silence has come that was long enough. It need not be long unless a lawful
/// event or exit could cross the move.
bool Run::await_long_silence(const Move& move) {
  bool is_cut_short = false;
  const bool is_silent = waiter_.await_silence([&] {
    const bool may_exit = judge_.event_count() > 0 && context_.tracker.dfa().can_end(timed().state);
    const bool may_cross =
        judge_.suits(move) && (may_exit || context_.obligations.may_speak(timed().state));
    const Duration wanted = may_cross ? channel_.patience() : context_.options.quiet;
    is_cut_short = may_cross && time_to_spare() < wanted;
    return std::min(wanted, time_to_spare());
  });
  return is_silent && !is_cut_short;
}

bool Run::send(const Move& move) {
  bool follows_long_silence = false;
  if (move.pace != Move::Pace::at_once) {
    settle();
    if (move.pace == Move::Pace::patient) follows_long_silence = await_long_silence(move);
    // gtc may have been busy since it last listened.
    if (channel_.receive(service::wall_time())) {
      follows_long_silence = false;
      waiter_.await_pause();
    }
  }
  if (!judge_.suits(move)) return false;
  const bool cannot_cross =
      channel_.takes_turns() ? !channel_.has_open_turn() : follows_long_silence;
  judge_.note_move(move);
  is_settled_ = false;
  Duration time;
  return channel_.deliver(move.event.bytes, time) && judge_.take_ours(move, time, cannot_cross);
}

Duration Run::end_of_pause(const Move& move) const {
  if (move.kind == Move::Kind::listen)
    return service::wall_time() + (channel_.takes_turns() ? Duration() : context_.options.quiet);
  // A pause was planned by the run's clock, which stands still in a spec without timers.
  const bool has_clock = context_.tracker.program().needs_clock();
  return (has_clock ? timed().now() : service::wall_time()) + move.pause;
}

bool Run::make(const Move& move) {
  if (is_over()) return false;
  if (move.kind == Move::Kind::send || move.kind == Move::Kind::send_fault) return send(move);
  settle();
  if (is_over()) return false;
  judge_.note_move(move);
  if (channel_.listen(end_of_pause(move))) {
    is_settled_ = channel_.takes_turns();
  } else {
    judge_.note_chance();
  }
  // A timeout or an event may have made it the implementation's turn.
  is_settled_ = is_settled_ && !context_.obligations.is_their_turn(timed().state);
  return true;
}

/// Sends the events of gtc's with which the way starts. Returns whether it has sent any.
bool Run::send_prerequisite(TimerId timer, Move::Pace pace) {
  const auto is_armed = [&] {
    return context_.tracker.simulator().clock().dues(timed().timers)[index(timer)] <
           gt::detail::never;
  };
  if (!context_.obligations.is_their_deadline(timer) || !is_armed()) return false;
  bool has_sent = false;
  for (const monitor::TrackedStep& step : context_.obligations.prerequisite(timer, timed()).steps) {
    if (!is_armed() || !context_.wire.may_send(step.event.event.symbol)) break;
    std::optional<WireEvent> event = context_.wire.write(step.event.event);
    if (!event || !make({Move::Kind::send, std::move(*event), {}, pace})) break;
    has_sent = true;
  }
  return has_sent;
}

void Run::send_prerequisites(Move::Pace pace) {
  // Each answer may arm a deadline again, so this need not come to an end by itself.
  constexpr std::size_t most_ways = 10;
  for (const TimerId timer : context_.tracker.simulator().clock().timers()) {
    for (std::size_t i = 0; i < most_ways && !is_over() && send_prerequisite(timer, pace); ++i) {
      if (pace != Move::Pace::at_once) settle();
    }
  }
}

Transcript Run::finish() {
  settle();
  if (!transcript().has_fault) send_prerequisites(Move::Pace::usual);
  Ending ending = waiter_.await_end();
  if (ending.kind == Ending::Kind::undecided) judge_.end(ending);
  if (!transcript().ending.is_failure()) channel_.close();
  judge_.end(std::move(ending));
  return transcript();
}

Transcript replay(const Context& context, const Script& script) {
  Run run(context, nullptr);
  for (const Move& move : script) run.make(move);
  return run.finish();
}

}  // namespace gtc::testing

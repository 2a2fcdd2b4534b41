#include "monitor/testing/run/waiter.h"

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/service/feed.h"

namespace gtc::testing {
namespace {

/// An implementation that may go on for ever is heard for this many events before gtc's next move.
constexpr std::size_t most_events_before_move = 100;
/// After this many events, gtc no longer expects it to fall silent.
constexpr std::size_t most_events_before_silence = 50'000;
/// A timer fires only once its time has passed.
constexpr Duration past_due = std::chrono::milliseconds(1);

}  // namespace

void Waiter::listen_until_quiet() {
  if (channel_.takes_turns()) {
    channel_.finish_turns();
    return;
  }
  const Duration until = service::wall_time() + context_.options.patience;
  for (std::size_t i = 0; i < most_events_before_move && service::wall_time() < until; ++i) {
    if (!channel_.listen(service::wall_time() + context_.options.quiet)) break;
  }
}

/// A deadline that was armed after `armed_by` is left for a later wait. Otherwise one that each
/// answer arms again, such as a heartbeat's, would keep gtc waiting for ever.
bool Waiter::awaits_deadline(TimerId timer, Duration armed_by) {
  const monitor::TimedState& timed = judge_.timed();
  if (!obligations_.is_their_deadline(timer)) return false;
  if (obligations_.is_owed(timed) != Answer::no) return true;
  if (!obligations_.may_meet(timer, timed.state)) return false;
  const std::optional<monitor::Firing> armed =
      context_.tracker.simulator().clock().armed(timed.timers, timed.state, timer);
  return armed && armed->due - armed->duration <= armed_by &&
         obligations_.prerequisite(timer, timed).exists != Answer::yes;
}

/// When the first timer is due that bears on the implementation's silence.
std::optional<Duration> Waiter::next_due(Duration armed_by) {
  const monitor::TimedState& timed = judge_.timed();
  const monitor::Clock& clock = context_.tracker.simulator().clock();
  std::optional<Duration> first;
  for (const TimerId timer : clock.timers()) {
    const gt::detail::Tick due = clock.dues(timed.timers)[index(timer)];
    if (due >= gt::detail::never) continue;
    const bool matters = clock.is_deadline(timer) ? awaits_deadline(timer, armed_by)
                                                  : clock.may_fire(timer, timed.state) &&
                                                        obligations_.is_owed(timed) != Answer::no;
    if (matters) first = std::min(first.value_or(Duration::max()), Duration(due));
  }
  return first;
}

/// Waits for one event that the implementation must send, or for a timer. Returns false if there is
/// none to wait for, or if its silence has ended the run.
bool Waiter::await_obligation(Duration armed_by) {
  if (judge_.is_over() || judge_.transcript().has_fault) return false;
  // To tell whether an event is owed may take a search, and mostly it is about to come anyway.
  if (obligations_.is_their_turn(judge_.timed().state) &&
      channel_.listen(service::wall_time() + context_.options.quiet))
    return true;
  if (judge_.is_over()) return false;
  const Duration longest = channel_.patience();
  const std::optional<Duration> due =
      judge_.verdict_time() ? judge_.verdict_time() : next_due(armed_by);
  if (due && *due - judge_.timed().now() <= longest) {
    channel_.listen(*due + past_due);
    return true;
  }
  const Answer is_owed = obligations_.is_owed(judge_.timed());
  if (!due && is_owed == Answer::no) return false;
  const std::uint64_t state = judge_.timed().state->hash();
  if (channel_.listen(service::wall_time() + longest)) return true;
  if (judge_.is_over()) return false;
  // A timeout may have changed what it has to do.
  if (judge_.timed().state->hash() != state) return true;
  const std::string silence = channel_.describe_silence(longest);
  if (due) {
    judge_.end({Ending::Kind::undecided,
                concat(silence,
                       ", but a timer gives it longer; shorten that with `-D`, or raise "
                       "`--patience`")});
  } else if (is_owed == Answer::unknown) {
    judge_.end({Ending::Kind::undecided,
                concat(silence, ", but it may be waiting for gtc, or for a condition on `now`")});
  } else {
    judge_.end({Ending::Kind::hang, concat(silence, ", and the conversation cannot end without it"),
                Ending::Cause::silence});
  }
  return false;
}

void Waiter::await_pause() {
  listen_until_quiet();
  // The implementation may lawfully owe an event for ever, as with `main = tick : main`.
  const std::size_t most = judge_.event_count() + most_events_before_move;
  const Duration start = judge_.timed().now();
  const Duration until = service::wall_time() + channel_.patience();
  while (await_obligation(start)) {
    listen_until_quiet();
    if (judge_.event_count() >= most || service::wall_time() >= until) break;
  }
}

bool Waiter::await_silence(llvm::function_ref<Duration()> length) {
  const std::size_t most = judge_.event_count() + most_events_before_silence;
  const Duration start = judge_.timed().now();
  const Duration until = service::wall_time() + channel_.patience();
  const auto hears_more = [&] {
    return (channel_.takes_turns() ? channel_.finish_turns()
                                   : channel_.listen(service::wall_time() + length())) ||
           await_obligation(start);
  };
  while (judge_.event_count() < most && service::wall_time() < until) {
    if (!hears_more()) return true;
  }
  // What is waiting to be read counts as sent in time, since gtc may be the slow one.
  while (judge_.event_count() < most && channel_.receive(service::wall_time())) {
  }
  return !hears_more();
}

Ending Waiter::await_end() {
  const Duration start = judge_.timed().now();
  const bool is_silent = await_silence([&] { return context_.options.quiet; });
  while (judge_.verdict_time() && await_obligation(start)) {
  }
  if (is_silent || judge_.is_over()) return {};
  const monitor::TimedState& timed = judge_.timed();
  const bool has_work_left =
      !judge_.transcript().has_fault &&
      (obligations_.is_owed(timed) == Answer::no ? next_due(start).has_value()
                                                 : obligations_.can_reach_end(timed) != Answer::no);
  if (!has_work_left)
    return {Ending::Kind::passed,
            "the implementation was still sending when gtc stopped listening"};
  return {Ending::Kind::undecided,
          "the implementation was still sending when gtc stopped listening, and had not sent all "
          "that it must; a higher `--patience` listens longer"};
}

}  // namespace gtc::testing

#include "monitor/testing/run.h"

#include <llvm/ADT/STLExtras.h>
#include <sys/wait.h>

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/service/feed.h"

namespace gtc::testing {
namespace {

/// An implementation that may go on for ever is heard for this many events at a time, and a run
/// that has this many in all is ended.
constexpr std::size_t most_in_a_row = 100;
constexpr std::size_t most_in_a_run = 100'000;
/// A timer fires only once its time has passed.
constexpr Duration past_due = std::chrono::milliseconds(1);

bool is_end_of_turn(llvm::StringRef line) {
  line = line.trim();
  return line.consume_front("{") && line.ltrim() == "}";
}

}  // namespace

Run::Run(const Rig& rig, RunObserver* observer)
    : rig_(rig),
      observer_(observer),
      implementation_(rig.options, rig.wire.framing(), rig.host),
      transcript_{.start = service::wall_time()},
      timed_(tracker_.simulator().start({}, transcript_.start)) {
  if (Duration time; takes_turns()) deliver("{}\n", time);
}

void Run::end(Ending::Kind kind, std::string message, std::string cause) {
  if (std::exchange(is_over_, true)) return;
  transcript_.ending = {kind, std::move(message), std::move(cause)};
  transcript_.end = timed_.now();
}

Duration Run::patience() const {
  return std::max(rig_.options.patience, has_started_ ? Duration() : rig_.options.startup);
}

// Sending.

bool Run::deliver(std::string_view bytes, Duration& time) {
  const Duration longest = patience();
  const auto delivery = implementation_.send(bytes, service::wall_time() + longest, time);
  if (delivery == Implementation::Delivery::read) {
    has_started_ = true;
    open_turns_ += takes_turns() ? 1U : 0U;
    return true;
  }
  // What it has written may explain why it does not read.
  const Duration until = service::wall_time() + rig_.options.quiet;
  while (!is_over_ && receive(until) && service::wall_time() < until + rig_.options.patience) {
  }
  if (delivery == Implementation::Delivery::closed) judge_exit();
  end(Ending::Kind::hang,
      concat("the implementation has not read its input for ", to_text(longest)), "input");
  return false;
}

bool Run::suits(const Move& move) const {
  monitor::TimedState tried = timed_;
  monitor::Taken taken;
  const gt::Reason reason = tracker_.take(tried, move.event.sample.value(), taken);
  return !is_over_ && reason != gt::Reason::overflow &&
         (reason == gt::Reason::accepted) == (move.kind == Move::Kind::send);
}

bool Run::send(const Move& move) {
  if (move.pace != Move::Pace::hasty) {
    settle();
    while (move.pace == Move::Pace::patient && !takes_turns() && !is_over_ &&
           rig_.debts.may_speak(timed_.state) && suits(move) &&
           transcript_.entries.size() < most_in_a_row &&
           listen(service::wall_time() + rig_.options.patience))
      settle();
    // gtc may have been busy since it last listened.
    if (receive(service::wall_time())) listen_until_quiet();
  }
  const bool is_after_all = takes_turns() ? open_turns_ == 0 : move.pace == Move::Pace::patient;
  Duration time;
  if (!suits(move)) return false;
  transcript_.moves.push_back(move);
  if (!deliver(move.event.bytes, time)) return false;
  advance(time);
  // The implementation has an event that was legal when gtc wrote it, and no longer is.
  if (!suits(move)) end(Ending::Kind::abandoned, "a timer ran out while gtc sent an event");
  if (is_over_) return false;
  last_sent_ = time;
  is_settled_ = false;
  has_sent_fault_ = move.kind == Move::Kind::send_fault;
  transcript_.entries.push_back({has_sent_fault_ ? Entry::Kind::our_fault : Entry::Kind::ours,
                                 move.event, timed_.now(), is_after_all, has_sent_fault_});
  if (has_sent_fault_) {
    finish();
    return true;
  }
  monitor::Taken taken;
  tracker_.take(timed_, *move.event.sample, taken);
  if (observer_ != nullptr) observer_->note_taken(taken, /*is_theirs=*/false);
  return true;
}

bool Run::make(const Move& move) {
  if (is_over_) return false;
  if (move.kind == Move::Kind::send || move.kind == Move::Kind::send_fault) return send(move);
  settle();
  if (is_over_) return false;
  transcript_.moves.push_back(move);
  const Duration pause = takes_turns() ? Duration() : rig_.options.quiet;
  if (listen(move.kind == Move::Kind::wait ? timed_.now() + move.pause
                                           : service::wall_time() + pause)) {
    is_settled_ = takes_turns();
  } else if (observer_ != nullptr && !is_over_) {
    observer_->note_chance(timed_);
  }
  // A timeout or an event may have left the implementation in debt.
  is_settled_ = is_settled_ && !rig_.debts.is_owed(timed_.state);
  return true;
}

// Listening.

/// Judges one frame. Returns false if none has come by that time.
bool Run::receive(Duration until) {
  if (is_over_) return false;
  const std::optional<Arrival> arrival = implementation_.receive(until);
  if (!arrival) {
    if (implementation_.has_ended()) judge_exit();
    advance(implementation_.read_until());
    return false;
  }
  has_started_ = true;
  if (!arrival->fault.empty()) {
    judge({.fault = arrival->fault}, *arrival);
  } else if (open_turns_ > 0 && is_end_of_turn(arrival->body)) {
    --open_turns_;
  } else {
    for (WireEvent& event : rig_.wire.read(arrival->body)) judge(std::move(event), *arrival);
  }
  return true;
}

/// Returns whether the implementation has reported an event.
bool Run::finish_turns() {
  const std::size_t known = transcript_.entries.size();
  const Duration until = service::wall_time() + rig_.options.patience;
  while (open_turns_ > 0 && !is_over_) {
    if (!receive(until) || (open_turns_ > 0 && service::wall_time() > until))
      end(Ending::Kind::hang,
          concat("the implementation has not ended its turn with `{}` within ",
                 to_text(rig_.options.patience)),
          "turn");
  }
  return transcript_.entries.size() > known;
}

/// Returns true as soon as the implementation has reported an event.
bool Run::listen(Duration until) {
  constexpr Duration between_turns = std::chrono::milliseconds(5);
  const std::size_t known = transcript_.entries.size();
  const auto has_spoken = [&] { return transcript_.entries.size() > known; };
  for (bool is_last = false; !is_last && !is_over_ && !has_spoken();) {
    is_last = service::wall_time() >= until;
    if (!takes_turns()) {
      is_last |= !receive(until);
    } else if (Duration time; deliver("{}\n", time) && !finish_turns() && !is_last) {
      receive(std::min(until, service::wall_time() + between_turns));
    }
  }
  if (!has_spoken()) receive(service::wall_time());
  return has_spoken();
}

void Run::listen_until_quiet() {
  if (takes_turns()) {
    finish_turns();
    return;
  }
  const Duration until = service::wall_time() + rig_.options.patience;
  for (std::size_t i = 0; i < most_in_a_row && service::wall_time() < until; ++i) {
    if (!listen(service::wall_time() + rig_.options.quiet)) break;
  }
}

/// When the first timer is due that bears on the implementation's silence.
std::optional<Duration> Run::next_due(bool is_owed) const {
  const monitor::Clock& clock = tracker_.simulator().clock();
  std::optional<Duration> first;
  for (const TimerId timer : clock.timers()) {
    const gt::detail::Tick due = clock.dues(timed_.timers)[index(timer)];
    if (due >= gt::detail::never) continue;
    const bool matters = clock.is_deadline(timer)
                             ? rig_.debts.may_meet(timer, timed_.state) ||
                                   (is_owed && rig_.debts.is_their_deadline(timer))
                             : is_owed && clock.may_fire(timer, timed_.state);
    if (matters) first = std::min(first.value_or(Duration::max()), Duration(due));
  }
  return first;
}

/// Waits for an event that is owed, or for which a deadline is near. Returns whether it has waited.
bool Run::await() {
  if (is_over_ || has_sent_fault_) return false;
  const Duration longest = patience();
  const bool is_owed = rig_.debts.is_owed(timed_.state);
  const std::optional<Duration> due = next_due(is_owed);
  if (due && *due - timed_.now() <= longest) {
    listen(*due + past_due);
    return true;
  }
  if (!is_owed) return false;
  if (listen(service::wall_time() + longest)) return true;
  const std::string silence = concat("the implementation has been silent for ", to_text(longest));
  if (due) {
    end(Ending::Kind::undecided,
        concat(silence,
               ", but a timer gives it longer; shorten that with `-D`, or raise "
               "`--patience`"));
  } else {
    end(Ending::Kind::hang, concat(silence, ", and the conversation cannot end without it"),
        "silence");
  }
  return false;
}

void Run::settle() {
  if (std::exchange(is_settled_, true)) return;
  listen_until_quiet();
  // The implementation may lawfully be in debt for ever, as with `main = tick : main`.
  const std::size_t known = transcript_.entries.size();
  for (std::size_t i = 0; i < most_in_a_row && transcript_.entries.size() < known + most_in_a_row &&
                          (i == 0 || rig_.debts.is_owed(timed_.state)) && await();
       ++i)
    listen_until_quiet();
  if (observer_ != nullptr && !is_over_ && !has_sent_fault_) observer_->note_chance(timed_);
}

Transcript Run::finish() {
  settle();
  end(Ending::Kind::passed);
  return transcript_;
}

// Judging.

void Run::advance(Duration until) {
  if (is_over_) return;
  monitor::Taken taken;
  const std::optional<monitor::Firing> fault = tracker_.wait(timed_, until, taken);
  if (observer_ != nullptr && !taken.empty()) observer_->note_taken(taken, /*is_theirs=*/false);
  if (fault) judge_missed(*fault);
}

/// If gtc has sent an event since the deadline was armed, the implementation may have been waiting
/// for that one. It is then to blame only if it stays silent for the whole duration after it.
void Run::judge_missed(const monitor::Firing& firing) {
  const monitor::State& state = firing.run.state;
  if (firing.reason != gt::Reason::deadline) {
    end(Ending::Kind::undecided, "a timer has passed a limit of the monitor");
  } else if (has_sent_fault_) {
    end(Ending::Kind::passed);
  } else if (!rig_.debts.is_their_deadline(firing.timer) ||
             !(rig_.debts.may_meet(firing.timer, state) || rig_.debts.is_owed(state))) {
    end(Ending::Kind::abandoned, "a deadline ran out that was gtc's to meet");
  } else if (last_sent_ > firing.due - firing.duration &&
             (firing.duration > rig_.options.patience ||
              (!takes_turns() && implementation_.receive(last_sent_ + firing.duration)) ||
              (takes_turns() && last_sent_ + firing.duration > service::wall_time()))) {
    end(Ending::Kind::abandoned, "a deadline ran out, perhaps because gtc was slow");
  } else {
    end(Ending::Kind::deadline, "the implementation has missed a deadline",
        std::to_string(index(firing.timer)));
  }
}

bool Run::is_refusal(const WireEvent& event) const {
  const monitor::MonitorProgram& program = tracker_.program();
  const std::vector<std::string>& names = rig_.options.refusals;
  const auto is_named = [&](MessageId id) {
    return llvm::is_contained(names, program.protocol().messages[id].name);
  };
  return names.empty() || llvm::is_contained(names, event.label) ||
         (event.sample &&
          llvm::any_of(program.alphabet().symbols[event.sample->symbol].messages, is_named));
}

void Run::judge(WireEvent event, const Arrival& arrival) {
  if (is_over_) return;
  if (!event.fault.empty()) {
    end(Ending::Kind::malformed, concat("from the implementation: ", event.fault));
    return;
  }
  // The event gets the benefit of the doubt about its time.
  monitor::Taken taken;
  gt::Reason reason = gt::Reason::unknown;
  for (const Duration time : {arrival.earliest, arrival.latest}) {
    advance(time);
    if (is_over_) return;
    const monitor::TimedState before = timed_;
    if (event.sample) reason = tracker_.take(timed_, *event.sample, taken);
    if (reason != gt::Reason::accepted) continue;
    if (observer_ != nullptr && !has_sent_fault_) {
      observer_->note_chance(before);
      observer_->note_taken(taken, /*is_theirs=*/true);
    }
    break;
  }
  const bool is_excused = reason != gt::Reason::accepted && has_sent_fault_ && is_refusal(event);
  const std::string label = event.label;
  transcript_.entries.push_back(
      {Entry::Kind::theirs, std::move(event), timed_.now(), /*is_after_all=*/false, is_excused});
  if (reason == gt::Reason::overflow) {
    end(Ending::Kind::undecided, concat(ticked(label), " has passed a limit of the monitor"));
  } else if (reason != gt::Reason::accepted && !is_excused) {
    end(Ending::Kind::violation,
        concat("the implementation has ",
               has_sent_fault_ ? "answered an illegal event with " : "sent the illegal event ",
               ticked(label)),
        concat(label, " ", name(reason)));
  } else if (transcript_.entries.size() >= most_in_a_run) {
    end(Ending::Kind::abandoned, "the implementation did not stop sending");
  }
}

void Run::judge_exit() {
  if (is_over_) return;
  const std::optional<int> status =
      implementation_.status(service::wall_time() + rig_.options.patience);
  const auto code = static_cast<std::size_t>(status ? WEXITSTATUS(*status) : 0);
  if (status && WIFSIGNALED(*status)) {
    end(Ending::Kind::exit, concat("the implementation has died of signal ", WTERMSIG(*status)),
        "signal");
  } else if (code != 0 && code != rig_.options.allowed_status) {
    end(Ending::Kind::exit, concat("the implementation has exited with status ", code), "status");
  } else if (!has_sent_fault_ && !tracker_.dfa().can_end(timed_.state)) {
    end(Ending::Kind::exit,
        concat("the implementation has ", status ? "exited" : "closed its input or output",
               " where the conversation cannot end"),
        "early");
  } else {
    end(Ending::Kind::passed);
  }
}

Transcript replay(const Rig& rig, const Script& script) {
  Run run(rig, nullptr);
  for (const Move& move : script) run.make(move);
  return run.finish();
}

}  // namespace gtc::testing

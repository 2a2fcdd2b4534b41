#include "monitor/testing/run/judge.h"

#include <llvm/ADT/STLExtras.h>
#include <sys/wait.h>

#include <csignal>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::testing {
namespace {

/// A program or its wrapper may shut down by sending itself one of these.
bool asks_to_end(int signal) {
  return llvm::is_contained({SIGHUP, SIGINT, SIGPIPE, SIGTERM}, signal);
}

}  // namespace

Judge::Judge(const Context& context, RunObserver* observer, Duration start)
    : context_(context),
      observer_(observer),
      transcript_{.start = start},
      timed_(tracker_.simulator().start({}, start)),
      times_{.last_sent = start, .started = start + context.options.startup} {}

void Judge::end(Ending ending) {
  if (std::exchange(is_over_, true) && (transcript_.ending.is_failure() || !ending.is_failure()))
    return;
  ending.is_after_closing = is_closed_ && ending.is_failure();
  if (ending.is_after_closing) ending.message += ", after gtc closed its input";
  transcript_.ending = std::move(ending);
  transcript_.end = timed_.now();
}

void Judge::note_move(Move move) {
  move.time = timed_.now();
  transcript_.moves.push_back(std::move(move));
}

void Judge::note_chance() {
  if (is_observed() && !is_over_) observer_->note_chance(timed_);
}

// Time.

std::optional<Duration> Judge::verdict_time() const {
  if (!overdue_ || is_over_) return std::nullopt;
  return times_.last_sent + overdue_->missed.duration;
}

void Judge::pass_time(Duration until) {
  if (is_over_ || is_closed_) return;
  monitor::Taken taken;
  const std::optional<monitor::Firing> missed = tracker_.wait(timed_, until, taken);
  if (is_observed() && !taken.empty()) observer_->note_taken(taken, /*is_theirs=*/false);
  if (missed && !overdue_) take_missed(*missed);
  if (const std::optional<Duration> time = verdict_time(); time && timed_.now() > *time)
    decide_overdue();
}

void Judge::take_missed(const monitor::Firing& missed) {
  // A spec does not say which deadlines still hold after an illegal event.
  if (transcript_.has_fault) return;
  Ending ending = blame_for(context_, missed, {missed.run.state, timed_.timers}, times_);
  if (ending.is_failure()) {
    overdue_ = {missed, event_count(), timed_.now()};
  } else {
    end(std::move(ending));
  }
}

/// The events since the deadline may have made it gtc's turn again. They are left out of a failure,
/// so that it ends where the monitor would report it.
void Judge::decide_overdue() {
  const Overdue& overdue = overdue_.value();
  end(blame_for(context_, overdue.missed, timed_, times_));
  if (!transcript_.ending.is_failure()) return;
  transcript_.entries.resize(overdue.event_count);
  transcript_.end = overdue.time;
}

// The events of gtc.

bool Judge::suits(const Move& move) const {
  const bool is_fault = move.kind == Move::Kind::send_fault;
  if (is_over_ || overdue_ || (transcript_.has_fault && !is_fault)) return false;
  const gt::Reason reason = tracker_.simulator().take(timed_, move.event.sample.value()).reason;
  return reason != gt::Reason::overflow && (reason != gt::Reason::accepted) == is_fault;
}

bool Judge::take_ours(const Move& move, Duration time, bool cannot_have_crossed) {
  pass_time(time);
  if (!suits(move)) {
    end(overdue_ ? late_after_gtc(overdue_->missed)
                 : Ending{Ending::Kind::abandoned, "a timer ran out while gtc sent an event"});
    return false;
  }
  times_.last_sent = timed_.now();
  const bool is_fault = move.kind == Move::Kind::send_fault;
  transcript_.has_fault = is_fault;
  transcript_.entries.push_back({is_fault ? Entry::Kind::our_fault : Entry::Kind::ours, move.event,
                                 timed_.now(), cannot_have_crossed, is_fault});
  if (is_fault) return true;
  monitor::Taken taken;
  tracker_.take(timed_, move.event.sample.value(), taken);
  if (is_observed()) observer_->note_taken(taken, /*is_theirs=*/false);
  return true;
}

// The events of the implementation.

bool Judge::is_refusal(const WireEvent& event) const {
  const monitor::MonitorProgram& program = tracker_.program();
  const std::vector<std::string>& names = context_.options.refusals;
  const auto is_named = [&](MessageId id) {
    return llvm::is_contained(names, program.protocol().messages[id].name);
  };
  return transcript_.has_fault &&
         (names.empty() || llvm::is_contained(names, event.label) ||
          (event.sample &&
           llvm::any_of(program.alphabet().symbols[event.sample->symbol].messages, is_named)));
}

/// The event gets the benefit of the doubt about its time.
gt::Reason Judge::step(const WireEvent& event, const Arrival& arrival) {
  gt::Reason reason = gt::Reason::unknown;
  for (const Duration time : {arrival.earliest, arrival.latest}) {
    pass_time(time);
    if (is_over_ || !event.sample) break;
    const monitor::TimedState before = timed_;
    monitor::Taken taken;
    reason = tracker_.take(timed_, *event.sample, taken);
    if (reason != gt::Reason::accepted) continue;
    if (is_observed()) {
      // Finding what else it could have chosen is dear, and a flood mostly stays in one state.
      if (before.state->hash() != timed_.state->hash()) observer_->note_chance(before);
      observer_->note_taken(taken, /*is_theirs=*/true);
    }
    if (overdue_ && context_.obligations.is_answer(overdue_->missed.timer, event.sample->symbol))
      end(late_after_gtc(overdue_->missed));
    break;
  }
  return reason;
}

void Judge::take_theirs(WireEvent event, const Arrival& arrival) {
  if (!event.fault.empty())
    end({Ending::Kind::malformed, concat("from the implementation: ", event.fault)});
  if (is_over_) return;
  if (is_cut_off_) {
    take_after_closing(event);
    return;
  }
  const gt::Reason reason = step(event, arrival);
  if (is_over_) return;
  const bool is_excused = reason != gt::Reason::accepted && is_refusal(event);
  const std::string label = event.label;
  transcript_.entries.push_back({Entry::Kind::theirs, std::move(event), timed_.now(),
                                 /*cannot_have_crossed=*/false, is_excused});
  if (reason == gt::Reason::overflow) {
    end({Ending::Kind::undecided, concat(ticked(label), " has passed a limit of the monitor")});
  } else if (reason != gt::Reason::accepted && !is_excused) {
    const char* act =
        transcript_.has_fault ? "answered an illegal event with " : "sent the illegal event ";
    end({.kind = Ending::Kind::violation,
         .message = concat("the implementation has ", act, ticked(label)),
         .subject = concat(label, " ", name(reason))});
  }
}

// The end.

void Judge::note_closing() {
  is_closed_ = true;
  is_cut_off_ = is_over_ || transcript_.has_fault || !tracker_.dfa().is_finished(timed_.state);
}

void Judge::note_last_act(std::string act) {
  if (transcript_.last_act.empty() && !is_over_) transcript_.last_act = std::move(act);
}

void Judge::take_after_closing(const WireEvent& event) {
  monitor::Taken taken;
  const bool is_legal =
      event.sample && tracker_.take(timed_, *event.sample, taken) == gt::Reason::accepted;
  if (!is_legal && !is_refusal(event)) note_last_act(concat("sent ", ticked(event.label)));
}

void Judge::take_exit(std::optional<int> status) {
  transcript_.has_exited |= !is_closed_;
  const int number = status && WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
  const auto code = static_cast<std::size_t>(status && number == 0 ? WEXITSTATUS(*status) : 0);
  const auto fail = [&](const std::string& act, Ending::Cause cause) {
    end({Ending::Kind::exit, concat("the implementation has ", act), cause});
  };
  const std::string death = concat("died of signal ", number);
  const std::string error = concat("exited with status ", code);
  const bool is_error = code != 0 && code != context_.options.allowed_status;
  if (number != 0 && is_closed_ && asks_to_end(number)) {
    note_last_act(death);
  } else if (number != 0) {
    fail(death, Ending::Cause::signal);
  } else if (is_error && is_cut_off_) {
    note_last_act(error);
  } else if (is_error) {
    fail(error, Ending::Cause::status);
  } else if (overdue_) {
    if (!is_over_) decide_overdue();
  } else if (!is_closed_ && !transcript_.has_fault && !tracker_.dfa().can_end(timed_.state)) {
    fail(concat(status ? "exited" : "closed its input or output",
                " where the conversation cannot end"),
         Ending::Cause::early_exit);
  } else if (!is_closed_) {
    end({});
  }
}

}  // namespace gtc::testing

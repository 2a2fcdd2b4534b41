#include "monitor/testing/steering.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>

#include <algorithm>
#include <utility>

#include "monitor/service/feed.h"

namespace gtc::testing {
namespace {

using monitor::TimedState;
using monitor::TrackedStep;
using monitor::TransitionId;

/// A run heads for an end after this many events, so that a failing one is soon shortened.
constexpr std::size_t usual_length = 200;
constexpr std::size_t plans_per_try = 3;
/// The part of a try that one silence is.
constexpr double silence_share = 1.0 / 3;
/// Each try in vain makes a transition seem this many events further away.
constexpr double cost_of_try = 10;

}  // namespace

double Steering::Tally::choice_share() const {
  return 1 / static_cast<double>(std::max<std::size_t>(alternatives.size(), 1));
}

double Steering::Tally::tries() const {
  return (static_cast<double>(choices) * choice_share()) +
         (static_cast<double>(silences) * silence_share);
}

Steering::Steering(const Context& context, monitor::StepFinder& finder)
    : context_(context), finder_(finder), tallies_(context.tracker.transitions().size()) {}

std::set<TransitionId> Steering::open_in(const TimedState& timed) {
  std::set<TransitionId> open;
  for (const SymbolId symbol : finder_.next_symbols(timed.state)) {
    if (!context_.wire.is_theirs(symbol) || context_.wire.is_ours(symbol)) continue;
    for (const TrackedStep& step : finder_.steps(timed, symbol))
      open.insert(step.taken.begin(), step.taken.end());
  }
  return open;
}

void Steering::note_chance(const TimedState& timed) {
  for (const TransitionId id : open_in(timed)) {
    tallies_[id].was_open = true;
    offered_.insert(id);
  }
}

/// `chosen` is what the implementation did with the chance, and is empty if it was silent.
void Steering::count_chance(const std::set<TransitionId>& open, const monitor::Taken& chosen) {
  for (const TransitionId id : open) {
    Tally& tally = tallies_[id];
    ++(chosen.empty() ? tally.silences : tally.choices);
    tally.alternatives.insert(chosen.begin(), chosen.end());
  }
}

void Steering::note_taken(const monitor::Taken& taken, bool is_theirs) {
  ++event_count_;
  their_event_count_ += is_theirs ? 1 : 0;
  recent_.push_back(taken);
  for (const TransitionId id : taken) {
    if (tallies_[id].taken++ == 0) events_to_cover_ = event_count_;
    tallies_[id].chosen += is_theirs ? 1 : 0;
  }
}

TransitionStatus Steering::status(TransitionId id) const {
  if (tallies_[id].taken > 0) return TransitionStatus::taken;
  return tallies_[id].was_open ? TransitionStatus::not_chosen : TransitionStatus::not_reached;
}

bool Steering::is_wanted(TransitionId id) const {
  const Tally& tally = tallies_[id];
  return tally.taken == 0 && tally.tries() < static_cast<double>(tries_) &&
         tally.failed_plans < static_cast<double>(plans_per_try * tries_);
}

std::optional<double> Steering::cost(const TimedState& before, const TrackedStep& step) const {
  const SymbolId symbol = step.event.event.symbol;
  const Duration wait = step.after.now() - before.now();
  if (wait > context_.options.patience) return std::nullopt;
  double cost = 1 + (std::chrono::duration<double>(wait) / context_.options.quiet);
  if (context_.wire.may_send(symbol) || context_.tracker.program().timer_of(symbol)) return cost;
  if (context_.wire.is_ours(symbol) || !context_.wire.is_theirs(symbol)) return std::nullopt;
  for (const TransitionId id : step.taken) {
    const Tally& tally = tallies_[id];
    if (tally.chosen == 0 && !is_wanted(id)) return std::nullopt;
    cost += tally.chosen == 0
                ? cost_of_try * tally.tries()
                : static_cast<double>(tally.chances()) / static_cast<double>(tally.chosen);
  }
  return cost;
}

std::optional<monitor::Way> Steering::find_way(const TimedState& from, bool is_deep) {
  constexpr std::size_t nearby = monitor::NoveltySearch::nearby;
  if (!tallies_.ids().any([&](TransitionId id) { return is_wanted(id); })) return std::nullopt;
  const monitor::SearchGoal goal{
      [&](const TrackedStep& step) {
        return llvm::any_of(step.taken, [&](TransitionId id) { return is_wanted(id); });
      },
      [&](const TimedState& before, const TrackedStep& step) { return cost(before, step); }};
  return monitor::NoveltySearch(finder_, goal, {from},
                                {is_deep ? 100 * nearby : nearby, is_deep ? nearby : 0})
      .next();
}

bool Steering::plan_run() {
  const TimedState start = context_.tracker.simulator().start({}, service::wall_time());
  for (;; tries_ = context_.options.tries) {
    planned_ = find_way(start, /*is_deep=*/tries_ == context_.options.tries);
    if (planned_ || tries_ == context_.options.tries) return planned_.has_value();
  }
}

/// The step was planned for values that the implementation may not have chosen, so any event will
/// do that takes the same transitions.
bool Steering::send(Run& run, const TrackedStep& step, Move::Pace pace) {
  const auto sends = [&](const Sample& sample) {
    std::optional<WireEvent> event = context_.wire.write(sample);
    const auto tried =
        event ? context_.tracker.try_step(run.timed(), {{}, *event->sample}) : std::nullopt;
    return tried &&
           llvm::all_of(tried->taken,
                        [&](TransitionId id) { return llvm::is_contained(step.taken, id); }) &&
           run.make({Move::Kind::send, std::move(*event), {}, pace});
  };
  const SymbolId symbol = step.event.event.symbol;
  return sends(step.event.event) ||
         llvm::any_of(finder_.steps(run.timed(), symbol),
                      [&](const TrackedStep& other) { return sends(other.event.event); });
}

/// Whether the step has been taken without gtc. If so, `recent_` keeps what came after it.
bool Steering::has_come(const TrackedStep& step) {
  const auto found = llvm::find_if(recent_, [&](const monitor::Taken& each) {
    return step.taken.empty() || llvm::is_contained(each, step.taken.back());
  });
  if (found == recent_.end()) return false;
  recent_.erase(recent_.begin(), found + 1);
  return true;
}

std::vector<TrackedStep> Steering::our_steps(const TimedState& timed) {
  std::vector<TrackedStep> steps;
  for (const SymbolId symbol : finder_.next_symbols(timed.state)) {
    if (context_.wire.may_send(symbol)) llvm::append_range(steps, finder_.steps(timed, symbol));
  }
  return steps;
}

/// Sends the event that has least often been tried, of those after which `awaited` may still come.
void Steering::try_to_trigger(Run& run, SymbolId awaited) {
  std::vector<TrackedStep> steps = our_steps(run.timed());
  std::erase_if(steps, [&](const TrackedStep& step) {
    return step.taken.empty() || step.event.pause > Duration() ||
           !llvm::is_contained(finder_.next_symbols(step.after.state), awaited);
  });
  if (steps.empty()) return;
  llvm::shuffle(steps.begin(), steps.end(), random_);
  const auto count = [&](const TrackedStep& step) -> std::size_t& {
    return tallies_[step.taken.back()].trigger_count;
  };
  const TrackedStep& chosen = *std::ranges::min_element(steps, {}, count);
  ++count(chosen);
  if (send(run, chosen, Move::Pace::usual)) run.settle();
}

/// Gives the implementation a chance to take a step of its own. Returns whether it has.
bool Steering::listen_for(Run& run, const TrackedStep& step) {
  const std::set<TransitionId> open = open_in(run.timed());
  const std::set<TransitionId> offered = std::exchange(offered_, {});
  const std::size_t earlier = recent_.size();
  if (!step.taken.empty() && !open.contains(step.taken.back())) {
    // Its answer to the step before has ruled this one out.
    if (earlier > 0) count_chance(llvm::set_difference(offered, open), recent_.front());
    return false;
  }
  const Duration pause = step.event.pause;
  run.make({pause > Duration() ? Move::Kind::wait : Move::Kind::listen, {}, pause});
  const bool is_silent = recent_.size() == earlier;
  count_chance(open, is_silent ? monitor::Taken() : recent_[earlier]);
  if (is_silent && !run.is_over()) try_to_trigger(run, step.event.event.symbol);
  return has_come(step);
}

bool Steering::take(Run& run, const TrackedStep& step, const TrackedStep* previous) {
  const SymbolId symbol = step.event.event.symbol;
  const bool is_ours = context_.wire.is_ours(symbol);
  const bool follows_ours = is_ours && step.event.pause == Duration() && previous != nullptr &&
                            !previous->taken.empty() &&
                            context_.wire.is_ours(previous->event.event.symbol);
  Tally* before = follows_ours ? &tallies_[previous->taken.back()] : nullptr;
  const bool is_at_once = before != nullptr && before->next_event == Tally::NextEvent::at_once;
  if (is_at_once) {
    sent_at_once_.push_back(previous->taken.back());
  } else {
    run.settle();
  }
  if (has_come(step)) return true;
  if (const std::optional<TimerId> timer = context_.tracker.program().timer_of(symbol)) {
    const gt::detail::Tick due = run.timed().timers.dues[index(*timer)];
    const Duration pause = Duration(std::min(due, gt::detail::never - 1)) - run.timed().now();
    if (pause <= context_.options.patience)
      run.make({Move::Kind::wait, {}, pause + std::chrono::milliseconds(1)});
    return has_come(step);
  }
  if (!is_ours) return listen_for(run, step);
  if (step.event.pause > Duration()) run.make({Move::Kind::wait, {}, step.event.pause});
  const bool has_spoken = !recent_.empty();
  const bool is_sent = send(run, step, is_at_once ? Move::Pace::at_once : Move::Pace::usual);
  recent_.clear();
  offered_.clear();
  if (!is_sent && has_spoken && before != nullptr &&
      before->next_event == Tally::NextEvent::after_pause)
    before->next_event = Tally::NextEvent::at_once;
  return is_sent;
}

/// Takes the steps of the way in turn, and returns nothing if all are taken.
///
/// If the implementation has had the chance to take a step and has not, the plan has not wholly
/// failed. At the last step that is no failure at all, since it counts towards the transition's
/// tries. At an earlier step it weighs as much as it does in a try.
std::optional<Steering::Setback> Steering::follow(Run& run, const monitor::Way& way) {
  const TrackedStep* previous = nullptr;
  for (const TrackedStep& step : way.steps) {
    const Tally* tally = step.taken.empty() ? nullptr : &tallies_[step.taken.back()];
    const std::size_t choices = tally != nullptr ? tally->choices : 0;
    const std::size_t silences = tally != nullptr ? tally->silences : 0;
    if (run.is_over()) return Setback();
    if (!take(run, step, previous)) {
      if (tally == nullptr || tally->chances() == choices + silences) return Setback();
      if (&step == &way.steps.back()) return Setback{0};
      return Setback{tally->silences > silences ? silence_share : tally->choice_share()};
    }
    previous = &step;
  }
  return std::nullopt;
}

void Steering::steer(Run& run) {
  sent_at_once_.clear();
  recent_.clear();
  offered_.clear();
  for (std::optional<monitor::Way> way = std::exchange(planned_, std::nullopt); way;) {
    // Even a way that is followed to its end misses a transition if the values are not as planned.
    const Setback setback = follow(run, *way).value_or(Setback());
    for (const TransitionId id : way->steps.back().taken) {
      if (tallies_[id].taken == 0) tallies_[id].failed_plans += setback.weight;
    }
    run.settle();
    recent_.clear();
    if (run.is_over() || run.transcript().entries.size() >= usual_length) break;
    way = find_way(run.timed(), /*is_deep=*/false);
  }
  close(run);
}

void Steering::wander(Run& run) {
  constexpr std::size_t moves = 50;
  sent_at_once_.clear();
  for (std::size_t i = 0; i < moves && run.transcript().entries.size() < usual_length; ++i) {
    run.settle();
    const std::vector<TrackedStep> steps = our_steps(run.timed());
    if (run.is_over() || (steps.empty() && !context_.obligations.may_speak(run.timed().state)))
      break;
    const std::size_t chosen = random_() % (steps.size() + 1);
    if (chosen == steps.size() || !send(run, steps[chosen], Move::Pace::usual))
      run.make({Move::Kind::listen});
  }
  close(run);
}

/// Only when gtc has done its part can it be seen whether the implementation does its own.
void Steering::close(Run& run) {
  const auto can_end = [&](const TimedState& timed) {
    return context_.tracker.dfa().can_end(timed.state);
  };
  Obligations& obligations = context_.obligations;
  // `is_owed` is dear. The turn tells as much, unless it is the implementation's already.
  const monitor::SearchGoal goal{
      [&](const TrackedStep& step) {
        return can_end(step.after) || (obligations.is_their_turn(step.after.state) &&
                                       (!obligations.is_their_turn(run.timed().state) ||
                                        obligations.is_owed(step.after) == Answer::yes));
      },
      [&](const TimedState& before, const TrackedStep& step) { return cost(before, step); }};
  for (std::size_t i = 0; i < context_.options.tries; ++i) {
    run.settle();
    recent_.clear();
    if (run.is_over() || can_end(run.timed())) return;
    const std::optional<monitor::Way> way =
        monitor::NoveltySearch(finder_, goal, {run.timed()}, {monitor::NoveltySearch::nearby})
            .next();
    if (!way) return;
    follow(run, *way);
  }
}

void Steering::forbid_sending_at_once() {
  for (const TransitionId id : sent_at_once_)
    tallies_[id].next_event = Tally::NextEvent::never_at_once;
}

}  // namespace gtc::testing

#include "monitor/cover/tour.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/order/clock_record.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/random_traces.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t steps_per_effort = 10'000;

/// For each guard, the part of it that reads nothing but inputs.
std::set<ExprId> demands_on_inputs(const Protocol& protocol,
                                   const std::vector<VariableId>& inputs) {
  Expressions& expressions = protocol.expressions;
  std::set<ExprId> of_inputs;
  for (const VariableId id : inputs) of_inputs.insert(protocol.expression_of(id));
  const auto is_other = [&](ExprId conjunct) {
    return !std::ranges::includes(of_inputs, expressions.leaves(conjunct));
  };
  std::set<ExprId> demands;
  for (const Term& term : (protocol.lowering ? *protocol.lowering->source : protocol).terms) {
    llvm::SmallVector<ExprId> conjuncts = expressions.conjuncts(expressions[term.action].guard);
    llvm::erase_if(conjuncts, is_other);
    if (!conjuncts.empty()) demands.insert(expressions.all(conjuncts));
  }
  return demands;
}

/// Guesses give variety, and the solver finds the values that a guard singles out.
std::vector<Literals> inputs_to_try(Sampler& sampler) {
  constexpr std::size_t guesses = 64;
  const std::vector<VariableId>& inputs = sampler.dfa().program().inputs();
  std::vector<Literals> tried{sampler.start()};
  if (inputs.empty()) return tried;
  while (tried.size() < guesses) tried.push_back(sampler.start());
  for (const ExprId demand : demands_on_inputs(sampler.protocol(), inputs)) {
    if (std::optional<Literals> solved = sampler.start_where(demand))
      tried.push_back(std::move(*solved));
  }
  return tried;
}

}  // namespace

Tour::Tour(Sampler& sampler, const Budget& budget)
    : sampler_(sampler),
      tracker_(sampler.dfa()),
      is_taken_(tracker_.transitions().size()),
      left_(is_taken_.size()),
      start_time_(tracker_.program().clock_parts().now ? Duration(common_end) : Duration()),
      inputs_(inputs_to_try(sampler)),
      deep_steps_(steps_per_effort * budget.max_effort) {
  std::vector<TimedState> starts;
  starts.reserve(inputs_.size());
  for (const Literals& each : inputs_)
    starts.push_back(tracker_.simulator().start(each, start_time_));
  const bool is_finite = tracker_.program().automaton() != nullptr;
  const std::size_t near_steps =
      is_finite ? std::numeric_limits<std::size_t>::max() : 4 * deep_steps_;
  from_start_.emplace(finder_, goal(), starts, NoveltySearch::Limits{near_steps, deep_steps_});
}

SearchGoal Tour::goal() const {
  return {[this](const TrackedStep& step) {
    return llvm::any_of(step.taken, [&](TransitionId id) { return !is_taken_[id]; });
  }};
}

void Tour::note(const Taken& taken) {
  for (const TransitionId id : taken) {
    if (!is_taken_[id]) --left_;
    is_taken_[id] = true;
  }
}

void Tour::follow(const std::vector<TrackedStep>& steps, TimedState& timed, Trace& trace) {
  for (const TrackedStep& step : steps) {
    note(step.taken);
    trace.push_back(step.event);
    timed = step.after;
  }
}

void Tour::end(TimedState& timed, Trace& trace) {
  for (const TimedEvent& event : ends_.find(timed).value_or(Trace())) {
    const SymbolId symbol = event.event.symbol;
    if (!sampler_.examples().has(symbol) && !tracker_.program().timer_of(symbol)) break;
    const std::optional<TrackedStep> step = tracker_.try_step(timed, event);
    if (!step) break;
    follow({*step}, timed, trace);
  }
  if (tracker_.dfa().can_end(timed.state) || !ends_.has_end(timed.state)) return;
  // This search can count up to a bound. It is dear when it fails, so it may fail only once.
  const SearchGoal an_end{
      [&](const TrackedStep& step) { return tracker_.dfa().can_end(step.after.state); }};
  const NoveltySearch::Limits limits{NoveltySearch::nearby, unended_count_ == 0 ? deep_steps_ : 0};
  if (const std::optional<Way> way = NoveltySearch(finder_, an_end, {timed}, limits).next()) {
    follow(way->steps, timed, trace);
  } else {
    ++unended_count_;
  }
}

/// The time of each step. Returns nothing unless the steps take the same transitions as they do
/// from `start_time_`, which a condition on `now` may prevent.
std::optional<std::vector<Duration>> Tour::times_from(const Literals& inputs, Duration start,
                                                      const Trace& trace) const {
  std::vector<Duration> times;
  TimedState planned = tracker_.simulator().start(inputs, start_time_);
  TimedState shifted = tracker_.simulator().start(inputs, start);
  for (const TimedEvent& event : trace) {
    std::optional<TrackedStep> first = tracker_.try_step(std::move(planned), event);
    std::optional<TrackedStep> second = tracker_.try_step(std::move(shifted), event);
    if (!first || !second || first->taken != second->taken) return std::nullopt;
    planned = std::move(first->after);
    shifted = std::move(second->after);
    times.push_back(shifted.now());
  }
  return times;
}

bool Tour::write(const std::string& key, llvm::raw_ostream& out) {
  std::optional<Way> way = is_complete() ? std::nullopt : from_start_->next();
  if (!way) {
    if (final_timeout_) out << clock_record(*std::exchange(final_timeout_, std::nullopt));
    return false;
  }
  const Literals& inputs = inputs_[way->start];
  TimedState timed;
  Trace trace;
  while (way) {
    follow(way->steps, timed, trace);
    way = is_complete() ? std::nullopt
                        : NoveltySearch(finder_, goal(), {timed}, {NoveltySearch::nearby}).next();
  }
  end(timed, trace);

  std::optional<std::vector<Duration>> times;
  if (tracker_.simulator().clock().is_needed()) {
    times = times_from(inputs, start_time_ + common_end - timed.now(), trace);
    if (!times && !tracker_.program().protocol().timers.empty()) ++unshifted_count_;
    if (!times) times = times_from(inputs, start_time_, trace);
  }
  LogWriter writer(tracker_.program().protocol(), inputs, key, out);
  for (std::size_t i = 0; i < trace.size(); ++i) {
    const auto& [symbol, parts] = trace[i].event;
    if (!tracker_.program().timer_of(symbol))
      writer.write(sampler_.examples().event(symbol, parts),
                   times ? std::optional((*times)[i]) : std::nullopt);
  }
  writer.finish();
  if (times && tracker_.program().timer_of(trace.back().event.symbol))
    final_timeout_ = std::max(final_timeout_.value_or(Duration()), times->back());
  return true;
}

std::vector<Diagnostic> Tour::shortfalls() const {
  constexpr std::size_t most_listed = 10;
  std::vector<Diagnostic> warnings;
  std::vector<std::string> missing;
  for (const TransitionId id : is_taken_.ids()) {
    if (!is_taken_[id] && missing.size() < most_listed)
      missing.push_back(tracker_.transitions().describe(id));
  }
  if (left_ > missing.size()) missing.push_back(concat("and ", left_ - missing.size(), " more"));
  if (left_ > 0)
    warnings.push_back(
        {.code = Code::unchecked,
         .message = concat("no way was found to ", with_commas(left_), " of ",
                           counted(is_taken_.size(), "transition"), ": ",
                           abridged(missing, missing.size(), "; ")),
         .help =
             "conditions or timers may rule them out; a higher `--max-effort` searches longer"});
  if (unended_count_ > 0)
    warnings.push_back({.code = Code::unchecked,
                        .message = concat("in ", counted(unended_count_, "conversation"),
                                          ", no way to an end was found"),
                        .help = "`gtc check` tells whether the protocol can get stuck"});
  if (unshifted_count_ > 0)
    warnings.push_back(
        {.code = Code::unchecked,
         .message = concat("in ", counted(unshifted_count_, "conversation"),
                           ", the last event could not be put at the same time as in the others"),
         .help = "a monitor may then see deadlines missed; give it one conversation at a time"});
  return warnings;
}

}  // namespace gtc::monitor

#include "monitor/simulate/random_traces.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

#include "compiler/support/text.h"
#include "monitor/order/clock_record.h"
#include "monitor/report/branch_findings.h"
#include "monitor/simulate/log_writer.h"

namespace gtc::monitor {

using gt::Reason;

RandomTraces::RandomTraces(Sampler& sampler, const RandomOptions& options)
    : dfa_(sampler.dfa()),
      simulator_(dfa_),
      sampler_(sampler),
      examples_(sampler.examples()),
      options_(options),
      ends_(simulator_, sampler),
      weights_(dfa_.program(), options.length),
      random_(options.seed) {}

bool RandomTraces::can_simulate(SymbolId symbol) const {
  return examples_.has(symbol) || dfa_.program().timer_of(symbol);
}

/// A pause of up to half the time to the next timer, so that timers come to be armed at different
/// times.
Duration RandomTraces::random_pause(const TimedState& timed) {
  if (!simulator_.clock().is_needed()) return {};
  const Duration next = simulator_.clock()
                            .next_due(timed.timers, timed.state)
                            .value_or(timed.now() + std::chrono::seconds(2));
  const std::chrono::milliseconds grain{1};
  return grain * static_cast<std::int64_t>(
                     below(static_cast<std::size_t>((next - timed.now()) / 2 / grain) + 1));
}

std::optional<TimedState> RandomTraces::try_step(TimedState timed, const TimedEvent& step) const {
  SimulatedStep result = simulator_.take(std::move(timed), step);
  return result.reason == Reason::accepted ? std::optional(std::move(result.after)) : std::nullopt;
}

std::optional<TimedState> RandomTraces::replay(const Trace& trace) const {
  std::optional<TimedState> timed = simulator_.start(start_, start_time_);
  for (const TimedEvent& step : trace) {
    if (timed) timed = try_step(std::move(*timed), step);
  }
  return timed;
}

/// Keeping the old state would copy its collections at every step. With those, a step hardly ever
/// fails, so the old state is made again when one does.
bool RandomTraces::append(TimedState& timed, TimedEvent step, Trace& trace) const {
  const bool keeps_state = !dfa_.program().has_collections();
  std::optional<TimedState> after =
      try_step(keeps_state ? TimedState(timed) : std::move(timed), step);
  if (!after) {
    if (!keeps_state) timed = replay(trace).value();
    return false;
  }
  timed = std::move(*after);
  trace.push_back(std::move(step));
  return true;
}

bool RandomTraces::try_symbol(TimedState& timed, Duration pause, SymbolId symbol, Trace& trace) {
  // A later timeout gets its turn once those before it have fired, or their deadlines are met.
  if (const std::optional<TimerId> timer = dfa_.program().timer_of(symbol);
      timer && dfa_.program().has_collections() &&
      timer != simulator_.clock().next(timed.timers, timed.state))
    return false;
  std::optional<Sample> event = sampler_.accepted(timed.state, symbol, timed.now() + pause);
  return event && append(timed, {pause, std::move(*event)}, trace);
}

void RandomTraces::shuffle(const State& state, std::vector<SymbolId>& symbols) {
  if (!dfa_.program().has_collections()) {
    std::ranges::rotate(symbols,
                        symbols.begin() + static_cast<std::ptrdiff_t>(below(symbols.size())));
    return;
  }
  std::vector<std::size_t> weights = weights_.in(state, symbols);
  std::size_t total = std::accumulate(weights.begin(), weights.end(), std::size_t{0});
  for (std::size_t first = 0; first < symbols.size(); total -= weights[first++]) {
    std::size_t chosen = first;
    for (std::size_t left = below(total); left >= weights[chosen];) left -= weights[chosen++];
    std::swap(symbols[first], symbols[chosen]);
    std::swap(weights[first], weights[chosen]);
  }
}

/// If no event can come after a short pause, it waits as long as some condition on `now` asks.
bool RandomTraces::try_any(TimedState& timed, std::vector<SymbolId> symbols, Trace& trace) {
  const Duration pause = random_pause(timed);
  shuffle(timed.state, symbols);
  sampler_.take_has_given_up();
  const auto try_later = [&](SymbolId symbol) {
    std::optional<TimedEvent> step = sampler_.accepted_later(
        timed.state, symbol, ExprId::yes, timed.now(), simulator_.calm_until(timed));
    return step && append(timed, std::move(*step), trace);
  };
  const bool reads_now = dfa_.program().clock_parts().now.has_value();
  const auto try_one = [&](SymbolId symbol) {
    return try_symbol(timed, pause, symbol, trace) ||
           (reads_now &&
            (try_symbol(timed, {}, symbol, trace) || (below(4) == 0 && try_later(symbol))));
  };
  if (llvm::any_of(symbols, try_one) || llvm::any_of(symbols, try_later)) return true;
  if (sampler_.take_has_given_up()) shortfall_ = Shortfall::event;
  return false;
}

RandomTraces::Trace RandomTraces::walk() {
  Trace trace;
  TimedState timed = simulator_.start(start_, start_time_);
  shortfall_ = Shortfall::none;
  const auto cannot_simulate = [&](SymbolId symbol) { return !can_simulate(symbol); };
  while (trace.size() < options_.length) {
    std::vector<SymbolId> next = dfa_.program().alphabet().symbols_of_any(
        expected_within(Reach::bounded, dfa_, timed.state));
    std::erase_if(next, cannot_simulate);
    // The chance of stopping at a possible end gives a mix of short and long conversations.
    if (next.empty() ||
        (dfa_.can_end(timed.state) && !trace.empty() && below(options_.length) == 0) ||
        !try_any(timed, std::move(next), trace))
      break;
  }
  const std::optional<Trace> rest = ends_.find(timed);
  if (!rest && shortfall_ == Shortfall::none && ends_.has_end(timed.state))
    shortfall_ = Shortfall::end;
  if (rest && llvm::none_of(*rest, [&](const TimedEvent& step) {
        return cannot_simulate(step.event.symbol);
      }))
    llvm::append_range(trace, *rest);
  return trace;
}

/// A conversation that reads `now` may not bear being shifted to end at `common_end`. It is then
/// made again from its new start, with the same random choices, which mostly gives the same pauses.
RandomTraces::Trace RandomTraces::walk_to_common_time() {
  constexpr std::size_t most_attempts = 4;
  start_time_ = dfa_.program().clock_parts().now ? Duration(common_end) : Duration();
  if (start_time_ == Duration() || dfa_.program().protocol().timers.empty()) return walk();
  const std::uint64_t seed = random_();
  for (std::size_t attempt = 1;; ++attempt) {
    random_.seed(seed);
    sampler_.reseed(seed);
    Trace trace = walk();
    const Duration tried = start_time_;
    start_time_ = std::max<Duration>(tried + common_end - replay(trace).value().now(), {});
    if (const std::optional<TimedState> end = replay(trace); end && end->now() == common_end)
      return trace;
    if (attempt < most_attempts) continue;
    start_time_ = tried;
    shortfall_ = Shortfall::common_time;
    return trace;
  }
}

std::vector<Diagnostic> RandomTraces::shortfalls() const {
  std::vector<Diagnostic> warnings;
  const auto add = [&](Shortfall which, const char* what, const char* help) {
    if (const auto count = shortfall_counts_.find(which); count != shortfall_counts_.end())
      warnings.push_back(
          {.code = Code::unchecked,
           .message = concat("in ", counted(count->second, "conversation"), ", ", what),
           .help = help});
  };
  if (!sampler_.has_rows()) return warnings;
  add(Shortfall::end, "no way to an end was found, though there may be one",
      "such a conversation is incomplete; `gtc check` tells whether the protocol can get stuck");
  add(Shortfall::event,
      "the search for the values of a next event gave up, though there may be some",
      "such a conversation stops early; in a walk by hand you can give the values");
  add(Shortfall::common_time, "the last event could not be put at the same time as in the others",
      "a monitor may then see deadlines missed at the end of the log; use `--random 1`");
  return warnings;
}

/// Events that the state refuses. Those that are out of turn have no values yet.
std::vector<Sample> RandomTraces::refused(const TimedState& timed) {
  const std::vector<SymbolId> allowed = dfa_.expected(timed.state);
  std::vector<Sample> events;
  for (const SymbolId symbol : dfa_.program().alphabet().symbols.ids()) {
    if (!examples_.has(symbol) || dfa_.program().is_between_others(symbol)) continue;
    const bool is_next = std::ranges::binary_search(allowed, symbol);
    if (auto event = is_next ? sampler_.refused(timed.state, symbol, timed.now()) : Sample{symbol})
      events.push_back(std::move(*event));
  }
  return events;
}

std::optional<RandomTraces::Fault> RandomTraces::fault_in(const TimedState& timed,
                                                          std::size_t position) {
  const std::vector<Sample> events = refused(timed);
  if (events.empty()) return std::nullopt;
  Sample event = events[below(events.size())];
  if (event.parts.empty()) {
    const std::optional<Sample> valued = sampler_.allowed(timed.state, event.symbol, timed.now());
    if (!valued && sampler_.has_rows()) return std::nullopt;
    event = valued.value_or(event);
  }
  const Values parts = to_values(event.parts);
  Reason reason = dfa_.verdict(timed.state, event.symbol, parts);
  if (reason == Reason::condition &&
      dfa_.program().unmet_conditions(timed.state, event.symbol, parts).is_out_of_range)
    reason = Reason::overflow;
  return Fault{position, examples_.event(event.symbol, event.parts), reason};
}

/// Chooses an event that is out of turn or fails its condition, at the first position from a random
/// one on that has such an event. If no position has one, it chooses an unknown event.
RandomTraces::Fault RandomTraces::find_fault(const Trace& trace) {
  const std::size_t wanted = below(trace.size() + 1);
  for (const std::size_t first : {wanted, std::size_t{0}}) {
    TimedState timed = simulator_.start(start_, start_time_);
    for (std::size_t position = 0; position <= trace.size(); ++position) {
      if (auto fault = position < first ? std::nullopt : fault_in(timed, position)) return *fault;
      if (position < trace.size()) timed = try_step(std::move(timed), trace[position]).value();
    }
  }
  if (examples_.has(std::nullopt)) return {wanted, examples_.event(std::nullopt), Reason::unknown};
  throw Failure(Code::usage, "no fault can be planted: the protocol allows any event at each step");
}

/// At the end of a log, a monitor advances every conversation to the log's latest time. So all
/// conversations are made to end at the same time, and none misses a deadline because another took
/// longer.
std::vector<Duration> RandomTraces::times_of(const Trace& trace) const {
  if (!simulator_.clock().is_needed()) return {};
  TimedState timed = simulator_.start(start_, start_time_);
  std::vector times{timed.now()};
  for (const TimedEvent& step : trace) {
    timed = try_step(std::move(timed), step).value();
    times.push_back(timed.now());
  }
  if (dfa_.program().clock_parts().now) return times;
  for (Duration& time : times) time += common_end - timed.now();
  return times;
}

void RandomTraces::write(const std::string& key, llvm::raw_ostream& out) {
  start_ = sampler_.start();
  const Trace trace = walk_to_common_time();
  ++shortfall_counts_[shortfall_];
  const std::vector<Duration> times = times_of(trace);
  const auto time_after = [&](std::size_t steps) {
    return times.empty() ? std::nullopt : std::optional(times[steps]);
  };

  LogWriter writer(dfa_.program().protocol(), start_, key, out);
  const Fault fault = options_.plants_fault ? find_fault(trace) : Fault{trace.size() + 1, {}, {}};
  for (std::size_t position = 0; position <= trace.size(); ++position) {
    if (position == fault.position) writer.write(fault.event, time_after(position), fault.reason);
    if (position == trace.size()) break;
    const auto& [symbol, parts] = trace[position].event;
    if (!dfa_.program().timer_of(symbol))
      writer.write(examples_.event(symbol, parts), time_after(position + 1));
  }
  writer.finish();
  if (trace.empty()) return;
  std::optional<Duration>& last =
      dfa_.program().timer_of(trace.back().event.symbol) ? last_timeout_ : last_event_;
  last = std::max(last, time_after(trace.size()));
}

void RandomTraces::finish(llvm::raw_ostream& out) const {
  if (last_timeout_ > last_event_) out << clock_record(last_timeout_.value());
}

}  // namespace gtc::monitor

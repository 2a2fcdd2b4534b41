#include "monitor/simulate/random_traces.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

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

std::optional<TimedState> RandomTraces::try_step(const TimedState& timed, const Step& step) const {
  SimulatedStep result = step.pause == Duration() ? SimulatedStep{Reason::accepted, timed}
                                                  : simulator_.wait(timed, step.pause);
  if (result.reason == Reason::accepted) result = simulator_.take(result.after, step.event);
  return result.reason == Reason::accepted ? std::optional(std::move(result.after)) : std::nullopt;
}

bool RandomTraces::try_symbol(TimedState& timed, Duration pause, SymbolId symbol, Trace& trace) {
  std::optional<Sample> event = sampler_.allowed(timed.state, symbol);
  std::optional<TimedState> after = event ? try_step(timed, {pause, *event}) : std::nullopt;
  if (!after) return false;
  timed = std::move(*after);
  trace.push_back({pause, std::move(*event)});
  return true;
}

RandomTraces::Trace RandomTraces::walk() {
  Trace trace;
  TimedState timed = simulator_.start(start_);
  const auto cannot_simulate = [&](SymbolId symbol) { return !can_simulate(symbol); };
  while (trace.size() < options_.length) {
    std::vector<SymbolId> next = dfa_.expected(timed.state);
    std::erase_if(next, cannot_simulate);
    // The chance of stopping at a possible end gives a mix of short and long conversations.
    if (next.empty() ||
        (dfa_.can_end(timed.state) && !trace.empty() && below(options_.length) == 0))
      break;
    const Duration pause = random_pause(timed);
    std::ranges::rotate(next, next.begin() + static_cast<std::ptrdiff_t>(below(next.size())));
    if (llvm::none_of(next,
                      [&](SymbolId symbol) { return try_symbol(timed, pause, symbol, trace); }))
      break;
  }
  const std::optional<std::vector<Sample>> rest = ends_.find(timed);
  if (!rest || std::ranges::any_of(*rest, cannot_simulate, &Sample::symbol)) return trace;
  for (const Sample& event : *rest) trace.push_back({{}, event});
  return trace;
}

/// Events that the state refuses. Those that are out of turn have no values yet.
std::vector<Sample> RandomTraces::refused(const State& state) {
  const std::vector<SymbolId> allowed = dfa_.expected(state);
  std::vector<Sample> events;
  for (const SymbolId symbol : dfa_.program().alphabet().symbols.ids()) {
    if (!examples_.has(symbol) || dfa_.program().is_between_others(symbol)) continue;
    const bool is_next = std::ranges::binary_search(allowed, symbol);
    if (auto event = is_next ? sampler_.refused(state, symbol) : Sample{symbol})
      events.push_back(std::move(*event));
  }
  return events;
}

/// Chooses an event that is out of turn or fails its condition, at the first position from a random
/// one on that has such an event. If no position has one, it chooses an unknown event.
RandomTraces::Fault RandomTraces::find_fault(const Trace& trace) {
  const std::size_t wanted = below(trace.size() + 1);
  for (const std::size_t first : {wanted, std::size_t{0}}) {
    TimedState timed = simulator_.start(start_);
    for (std::size_t position = 0; position <= trace.size(); ++position) {
      const std::vector<Sample> events =
          position < first ? std::vector<Sample>() : refused(timed.state);
      if (!events.empty()) {
        Sample event = events[below(events.size())];
        if (event.parts.empty())
          event = sampler_.allowed(timed.state, event.symbol).value_or(event);
        const Values parts = to_values(event.parts);
        Reason reason = dfa_.verdict(timed.state, event.symbol, parts);
        if (reason == Reason::condition &&
            dfa_.program().unmet_conditions(timed.state, event.symbol, parts).is_out_of_range)
          reason = Reason::overflow;
        return {position, examples_.event(event.symbol, event.parts), reason};
      }
      if (position < trace.size()) timed = try_step(timed, trace[position]).value();
    }
  }
  if (examples_.has(std::nullopt)) return {wanted, examples_.event(std::nullopt), Reason::unknown};
  throw Failure(Code::usage, "no fault can be planted: the protocol allows any event at each step");
}

/// At the end of a log, a monitor advances every conversation to the log's latest time. So all
/// conversations are made to end at the same time, and none misses a deadline because another took
/// longer.
std::vector<Duration> RandomTraces::times_of(const Trace& trace) const {
  constexpr std::chrono::seconds ending{1'000'000'000};
  if (!simulator_.clock().is_needed()) return {};
  TimedState timed = simulator_.start(start_);
  std::vector times{timed.now()};
  for (const Step& step : trace) {
    timed = try_step(timed, step).value();
    times.push_back(timed.now());
  }
  for (Duration& time : times) time += ending - timed.now();
  return times;
}

void RandomTraces::write(const std::string& key, llvm::raw_ostream& out) {
  start_ = sampler_.start();
  const Trace trace = walk();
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
}

}  // namespace gtc::monitor

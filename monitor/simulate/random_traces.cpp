#include "monitor/simulate/random_traces.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/simulate/log_writer.h"

namespace gtc::monitor {

using gt::Reason;

RandomTraces::RandomTraces(Sampler& sampler, const RandomOptions& options)
    : dfa_(sampler.dfa()),
      player_(dfa_),
      sampler_(sampler),
      examples_(sampler.examples()),
      options_(options),
      ends_(player_, sampler),
      random_(options.seed) {}

bool RandomTraces::is_playable(SymbolId symbol) const {
  return examples_.has(symbol) || dfa_.timer_of(symbol);
}

/// Up to half the time to the next timer, so that timers come to be armed at different times.
Duration RandomTraces::random_pause(const Moment& moment) {
  if (!player_.clock().is_needed()) return {};
  const Duration next = player_.clock()
                            .next_due(moment.timers, moment.state)
                            .value_or(moment.now() + std::chrono::seconds(2));
  const std::chrono::milliseconds grain{1};
  return grain * static_cast<std::int64_t>(
                     below(static_cast<std::size_t>((next - moment.now()) / 2 / grain) + 1));
}

std::optional<Moment> RandomTraces::play(const Moment& moment, const Step& step) const {
  Turn turn =
      step.pause == Duration() ? Turn{Reason::accepted, moment} : player_.wait(moment, step.pause);
  if (turn.reason == Reason::accepted) turn = player_.take(turn.after, step.event);
  return turn.reason == Reason::accepted ? std::optional(std::move(turn.after)) : std::nullopt;
}

bool RandomTraces::play_some(Moment& moment, Duration pause, SymbolId symbol, Trace& trace) {
  std::optional<Sample> event = sampler_.allowed(moment.state, symbol);
  std::optional<Moment> after = event ? play(moment, {pause, *event}) : std::nullopt;
  if (!after) return false;
  moment = std::move(*after);
  trace.push_back({pause, std::move(*event)});
  return true;
}

RandomTraces::Trace RandomTraces::walk() {
  Trace trace;
  Moment moment = player_.start(start_);
  const auto is_unplayable = [&](SymbolId symbol) { return !is_playable(symbol); };
  while (trace.size() < options_.length) {
    std::vector<SymbolId> next = dfa_.expected(moment.state);
    std::erase_if(next, is_unplayable);
    // Where it may end, it does so often enough for short conversations, and seldom enough for
    // long.
    if (next.empty() || (moment.state->can_end && !trace.empty() && below(options_.length) == 0))
      break;
    const Duration pause = random_pause(moment);
    std::ranges::rotate(next, next.begin() + static_cast<std::ptrdiff_t>(below(next.size())));
    if (llvm::none_of(next,
                      [&](SymbolId symbol) { return play_some(moment, pause, symbol, trace); }))
      break;
  }
  const std::optional<std::vector<Sample>> rest = ends_.find(moment);
  if (!rest || std::ranges::any_of(*rest, is_unplayable, &Sample::symbol)) return trace;
  for (const Sample& event : *rest) trace.push_back({{}, event});
  return trace;
}

/// Those that come out of turn get their values only if they are chosen.
std::vector<Sample> RandomTraces::refused(const State& state) {
  const std::vector<SymbolId> allowed = dfa_.expected(state);
  std::vector<Sample> events;
  for (const SymbolId symbol : dfa_.compiled().alphabet.symbols.ids()) {
    if (!examples_.has(symbol) || dfa_.compiled().is_between_others(symbol)) continue;
    const bool is_next = std::ranges::binary_search(allowed, symbol);
    if (auto event = is_next ? sampler_.refused(state, symbol) : Sample{symbol})
      events.push_back(std::move(*event));
  }
  return events;
}

/// A message out of turn or against its condition, at a random place or the next that has one.
/// Failing that, an unknown event.
RandomTraces::Fault RandomTraces::find_fault(const Trace& trace) {
  const std::size_t wanted = below(trace.size() + 1);
  for (const std::size_t first : {wanted, std::size_t{0}}) {
    Moment moment = player_.start(start_);
    for (std::size_t position = 0; position <= trace.size(); ++position) {
      const std::vector<Sample> events =
          position < first ? std::vector<Sample>() : refused(moment.state);
      if (!events.empty()) {
        Sample event = events[below(events.size())];
        if (event.parts.empty())
          event = sampler_.allowed(moment.state, event.symbol).value_or(event);
        const Values parts = to_values(event.parts);
        Reason reason = dfa_.peek(moment.state, event.symbol, parts).first;
        if (reason == Reason::condition &&
            dfa_.unmet_conditions(moment.state, event.symbol, parts).is_out_of_range)
          reason = Reason::overflow;
        return {position, examples_.event(event.symbol, event.parts), reason};
      }
      if (position < trace.size()) moment = play(moment, trace[position]).value();
    }
  }
  if (examples_.has(std::nullopt)) return {wanted, examples_.event(std::nullopt), Reason::unknown};
  throw Failure(Code::usage, "no fault can be planted: the protocol allows any event at each step");
}

/// The end of a log brings every conversation to its latest time. So they all end at one time, and
/// none misses a deadline because another took longer.
std::vector<Duration> RandomTraces::times_of(const Trace& trace) const {
  constexpr std::chrono::seconds ending{1'000'000'000};
  if (!player_.clock().is_needed()) return {};
  Moment moment = player_.start(start_);
  std::vector times{moment.now()};
  for (const Step& step : trace) {
    moment = play(moment, step).value();
    times.push_back(moment.now());
  }
  for (Duration& time : times) time += ending - moment.now();
  return times;
}

void RandomTraces::write(const std::string& key, llvm::raw_ostream& out) {
  start_ = sampler_.start();
  const Trace trace = walk();
  const std::vector<Duration> times = times_of(trace);
  const auto time_after = [&](std::size_t steps) {
    return times.empty() ? std::nullopt : std::optional(times[steps]);
  };

  LogWriter writer(dfa_.compiled().protocol, start_, key, out);
  const Fault fault = options_.plants_fault ? find_fault(trace) : Fault{trace.size() + 1, {}, {}};
  for (std::size_t position = 0; position <= trace.size(); ++position) {
    if (position == fault.position) writer.write(fault.event, time_after(position), fault.reason);
    if (position == trace.size()) break;
    const auto& [symbol, parts] = trace[position].event;
    if (!dfa_.timer_of(symbol))
      writer.write(examples_.event(symbol, parts), time_after(position + 1));
  }
  writer.finish();
}

}  // namespace gtc::monitor

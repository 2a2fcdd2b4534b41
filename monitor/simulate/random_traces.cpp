#include "monitor/simulate/random_traces.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/report/json_line.h"

namespace gtc::monitor {

using gt::Reason;

RandomTraces::RandomTraces(Checker& checker, const Examples& examples, const RandomOptions& options)
    : checker_(checker),
      player_(checker),
      examples_(examples),
      options_(options),
      ends_(player_),
      random_(options.seed) {}

bool RandomTraces::is_playable(SymbolId symbol) const {
  return examples_.has(symbol) || checker_.timer_of(symbol);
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

bool RandomTraces::play(Moment& moment, Step step) const {
  Turn turn =
      step.pause == Duration() ? Turn{Reason::accepted, moment} : player_.wait(moment, step.pause);
  if (turn.reason == Reason::accepted) turn = player_.take(turn.after, step.symbol);
  if (turn.reason == Reason::accepted) moment = std::move(turn.after);
  return turn.reason == Reason::accepted;
}

RandomTraces::Trace RandomTraces::walk() {
  Trace trace;
  Moment moment = player_.start();
  const auto is_unplayable = [&](SymbolId symbol) { return !is_playable(symbol); };
  while (trace.size() < options_.length) {
    std::vector<SymbolId> next = checker_.expected(moment.state);
    std::erase_if(next, is_unplayable);
    // Where it may end, it does so often enough for short conversations, and seldom enough for
    // long.
    if (next.empty() || (moment.state->can_end && !trace.empty() && below(options_.length) == 0))
      break;
    const Duration pause = random_pause(moment);
    std::ranges::rotate(next, next.begin() + static_cast<std::ptrdiff_t>(below(next.size())));
    const auto played =
        llvm::find_if(next, [&](SymbolId symbol) { return play(moment, {pause, symbol}); });
    if (played == next.end()) break;
    trace.push_back({pause, *played});
  }
  const std::optional<std::vector<SymbolId>> rest = ends_.find(moment);
  if (!rest || llvm::any_of(*rest, is_unplayable)) return trace;
  for (const SymbolId symbol : *rest) trace.push_back({{}, symbol});
  return trace;
}

std::vector<SymbolId> RandomTraces::refused(const State& state) const {
  const std::vector<SymbolId> allowed = checker_.expected(state);
  std::vector<SymbolId> symbols;
  for (const SymbolId symbol : checker_.compiled().alphabet.symbols.ids()) {
    if (examples_.has(symbol) && !std::ranges::binary_search(allowed, symbol))
      symbols.push_back(symbol);
  }
  return symbols;
}

/// A message out of turn, at a random place or the next that has one. Failing that, an unknown
/// event.
RandomTraces::Fault RandomTraces::find_fault(const Trace& trace) {
  const std::size_t wanted = below(trace.size() + 1);
  for (const std::size_t first : {wanted, std::size_t{0}}) {
    Moment moment = player_.start();
    for (std::size_t position = 0; position <= trace.size(); ++position) {
      const std::vector<SymbolId> symbols =
          position < first ? std::vector<SymbolId>() : refused(moment.state);
      if (!symbols.empty()) {
        const SymbolId symbol = symbols[below(symbols.size())];
        return {position, symbol, checker_.peek(moment.state, symbol).first};
      }
      if (position < trace.size()) play(moment, trace[position]);
    }
  }
  if (examples_.has(std::nullopt)) return {wanted, std::nullopt, Reason::unknown};
  throw Failure(Code::usage, "no fault can be planted: the protocol allows any event at each step");
}

/// The end of a log brings every conversation to its latest time. So they all end at one time, and
/// none misses a deadline because another took longer.
std::vector<Duration> RandomTraces::times_of(const Trace& trace) const {
  constexpr std::chrono::seconds ending{1'000'000'000};
  if (!player_.clock().is_needed()) return {};
  Moment moment = player_.start();
  std::vector times{moment.now()};
  for (const Step step : trace) {
    play(moment, step);
    times.push_back(moment.now());
  }
  for (Duration& time : times) time += ending - moment.now();
  return times;
}

void RandomTraces::write(const std::string& key, llvm::raw_ostream& out) {
  const Trace trace = walk();
  const std::vector<Duration> times = times_of(trace);
  const auto write_event = [&](std::optional<SymbolId> symbol, std::size_t steps_done,
                               Reason reason) {
    write_json_line(out, [&](llvm::json::OStream& json) {
      json.attribute("conversation", key);
      if (!times.empty()) write_time(times[steps_done], json);
      examples_.write(symbol, json);
      if (reason != Reason::accepted) json.attribute("@fault", llvm::StringRef(name(reason)));
    });
  };
  const Fault fault = options_.plants_fault ? find_fault(trace) : Fault{trace.size() + 1, {}, {}};
  for (std::size_t position = 0; position <= trace.size(); ++position) {
    if (position == fault.position) write_event(fault.symbol, position, fault.reason);
    if (position < trace.size() && !checker_.timer_of(trace[position].symbol))
      write_event(trace[position].symbol, position + 1, Reason::accepted);
  }
}

}  // namespace gtc::monitor

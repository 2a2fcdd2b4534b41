#include "monitor/simulate/random_traces.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/report/json_line.h"

namespace gtc::monitor {

RandomTraces::RandomTraces(Checker& checker, const Examples& examples, const RandomOptions& options)
    : checker_(checker),
      examples_(examples),
      options_(options),
      ends_(checker),
      random_(options.seed) {}

std::vector<SymbolId> RandomTraces::walk() {
  std::vector<SymbolId> trace;
  State state = checker_.start();
  const auto has_example = [&](SymbolId symbol) { return examples_.has(symbol); };
  while (trace.size() < options_.length) {
    std::vector<SymbolId> next = checker_.expected(state);
    std::erase_if(next, std::not_fn(has_example));
    // Where it may end, it does so often enough for short conversations, and seldom enough for
    // long.
    if (next.empty() || (state->can_end && !trace.empty() && below(options_.length) == 0)) break;
    const SymbolId symbol = next[below(next.size())];
    if (checker_.step(state, symbol) != gt::Reason::accepted) break;
    trace.push_back(symbol);
  }
  const std::optional<std::vector<SymbolId>> rest = ends_.find(state);
  if (rest && llvm::all_of(*rest, has_example)) llvm::append_range(trace, *rest);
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
RandomTraces::Fault RandomTraces::find_fault(const std::vector<SymbolId>& trace) {
  const std::size_t wanted = below(trace.size() + 1);
  for (const std::size_t first : {wanted, std::size_t{0}}) {
    State state = checker_.start();
    for (std::size_t position = 0; position <= trace.size(); ++position) {
      const std::vector<SymbolId> symbols =
          position < first ? std::vector<SymbolId>() : refused(state);
      if (!symbols.empty()) {
        const SymbolId symbol = symbols[below(symbols.size())];
        return {position, symbol, checker_.peek(state, symbol).first};
      }
      if (position < trace.size()) checker_.step(state, trace[position]);
    }
  }
  if (examples_.has(std::nullopt)) return {wanted, std::nullopt, gt::Reason::unknown};
  throw Failure(Code::usage, "no fault can be planted: the protocol allows any event at each step");
}

void RandomTraces::write(const std::string& key, llvm::raw_ostream& out) {
  const std::vector<SymbolId> trace = walk();
  const auto write_event = [&](std::optional<SymbolId> symbol, gt::Reason reason) {
    write_json_line(out, [&](llvm::json::OStream& json) {
      json.attribute("conversation", key);
      examples_.write(symbol, json);
      if (reason != gt::Reason::accepted) json.attribute("@fault", llvm::StringRef(name(reason)));
    });
  };
  const Fault fault = options_.plants_fault ? find_fault(trace) : Fault{trace.size() + 1, {}, {}};
  for (std::size_t position = 0; position <= trace.size(); ++position) {
    if (position == fault.position) write_event(fault.symbol, fault.reason);
    if (position < trace.size()) write_event(trace[position], gt::Reason::accepted);
  }
}

}  // namespace gtc::monitor

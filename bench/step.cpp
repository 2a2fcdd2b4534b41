// Times gtc's monitors and a peer's code for one `window` on one random trace, and prints a JSON
// object of nanoseconds per event. bench/run builds it with the three generated files.
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <span>
#include <vector>

#include "contenders.h"
#include "lazy_window.hpp"
#include "window.hpp"

/// From `family window-re2c`, `window-ragel` or `window-hyperscan`. The byte at `end` must be no
/// symbol.
// NOLINTNEXTLINE(misc-use-internal-linkage): the peer's output defines it
bool peer_accepts(const unsigned char* p, const unsigned char* end);

namespace {

using window::Monitor;
using window::Symbol;

/// Its last symbol is the sentinel, which only re2c needs.
using Trace = std::vector<Symbol>;

constexpr Symbol sentinel{0xFF};
static_assert(sizeof(Symbol) == 1, "the peer reads the same bytes");

Symbol any_symbol(std::mt19937& random) {
  std::uint8_t count = 1;
  while (!name(Symbol{count}).empty()) ++count;
  return static_cast<Symbol>(random() % count);
}

Trace valid_trace(std::size_t length, std::mt19937& random) {
  Trace trace;
  trace.reserve(length + 1);
  for (Monitor monitor; trace.size() < length;) {
    const Symbol symbol = any_symbol(random);
    if (monitor.step(symbol)) trace.push_back(symbol);
  }
  trace.push_back(sentinel);
  return trace;
}

template <class AnyMonitor, class AnySymbol>
bool by_steps(const Trace& trace) {
  AnyMonitor monitor;
  for (const Symbol symbol : std::span(trace).first(trace.size() - 1)) {
    if (!monitor.step(static_cast<AnySymbol>(symbol))) return false;
  }
  return true;
}

constexpr auto by_step = by_steps<Monitor, Symbol>;
constexpr auto by_lazy_step = by_steps<lazy_window::Monitor, lazy_window::Symbol>;

bool by_run(const Trace& trace) {
  return Monitor().run(trace.data(), trace.size() - 1) == trace.size() - 1;
}

bool by_peer(const Trace& trace) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(trace.data());
  return peer_accepts(bytes, bytes + trace.size() - 1);
}

/// Whether they all judge alike many traces, each with one symbol replaced at random.
bool agree_on_damaged_traces(std::mt19937& random) {
  constexpr std::size_t traces = 5'000;
  constexpr std::size_t length = 300;
  std::size_t accepted = 0;
  for (std::size_t i = 0; i < traces; ++i) {
    Trace trace = valid_trace(length, random);
    trace[random() % length] = any_symbol(random);
    const bool verdict = by_peer(trace);
    if (by_step(trace) != verdict || by_run(trace) != verdict || by_lazy_step(trace) != verdict)
      return false;
    accepted += verdict ? 1 : 0;
  }
  return accepted > 0 && accepted < traces;
}

}  // namespace

int main() {
  constexpr std::size_t events = 10'000'000;
  std::mt19937 random(1);  // a fixed seed, so that every run times the same trace
  if (!agree_on_damaged_traces(random)) {
    std::cerr << "the monitors and the peer's code disagree\n";
    return 1;
  }

  return print_times<Trace>(
      {{"step", by_step}, {"run", by_run}, {"lazy step", by_lazy_step}, {"peer", by_peer}},
      valid_trace(events, random), events);
}

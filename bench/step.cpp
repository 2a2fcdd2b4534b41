// Times gtc's monitor and re2c's code for `window 3` on one random trace, and prints a JSON object
// of nanoseconds per event. bench/run builds it with the two generated files.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include "window.hpp"

/// From `family window-re2c 3`. The byte at `end` must be no symbol.
// NOLINTNEXTLINE(misc-use-internal-linkage): re2c's output defines it
bool re2c_accepts(const unsigned char* p, const unsigned char* end);

namespace {

using window::Monitor;
using window::Symbol;

/// Its last symbol is the sentinel, which only re2c needs.
using Trace = std::vector<Symbol>;

constexpr Symbol sentinel{0xFF};
constexpr std::array symbols{Symbol::m1, Symbol::a1, Symbol::m2,
                             Symbol::a2, Symbol::m3, Symbol::a3};
static_assert(sizeof(Symbol) == 1 && std::ranges::is_sorted(symbols) && symbols.back() == Symbol{5},
              "re2c reads the same bytes, and numbers the symbols in this order");

Trace valid_trace(std::size_t length, std::mt19937& random) {
  Trace trace;
  trace.reserve(length + 1);
  for (Monitor monitor; trace.size() < length;) {
    const Symbol symbol = symbols.at(random() % symbols.size());
    if (monitor.step(symbol)) trace.push_back(symbol);
  }
  trace.push_back(sentinel);
  return trace;
}

bool by_step(const Trace& trace) {
  Monitor monitor;
  for (const Symbol symbol : std::span(trace).first(trace.size() - 1)) {
    if (!monitor.step(symbol)) return false;
  }
  return true;
}

bool by_run(const Trace& trace) {
  return Monitor().run(trace.data(), trace.size() - 1) == trace.size() - 1;
}

bool by_re2c(const Trace& trace) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(trace.data());
  return re2c_accepts(bytes, bytes + trace.size() - 1);
}

/// Whether all three judge alike many short traces, each with one symbol replaced at random.
bool agree_on_damaged_traces(std::mt19937& random) {
  constexpr std::size_t traces = 10'000;
  constexpr std::size_t length = 20;
  std::size_t accepted = 0;
  for (std::size_t i = 0; i < traces; ++i) {
    Trace trace = valid_trace(length, random);
    trace[random() % length] = symbols.at(random() % symbols.size());
    const bool verdict = by_re2c(trace);
    if (by_step(trace) != verdict || by_run(trace) != verdict) return false;
    accepted += verdict ? 1 : 0;
  }
  return accepted > 0 && accepted < traces;
}

struct Contender {
  const char* name;
  /// Volatile, so that the compiler can neither drop a call nor move it past the clock.
  bool (*volatile accepts)(const Trace&);
  double best_nanoseconds = std::numeric_limits<double>::infinity();
};

}  // namespace

int main() {
  constexpr std::size_t events = 10'000'000;
  constexpr int rounds = 15;
  std::mt19937 random(1);  // a fixed seed, so that every run times the same trace
  if (!agree_on_damaged_traces(random)) {
    std::cerr << "the monitor and re2c's code disagree\n";
    return 1;
  }

  const Trace trace = valid_trace(events, random);
  std::array<Contender, 3> contenders{{{"step", by_step}, {"run", by_run}, {"re2c", by_re2c}}};
  for (int round = 0; round < rounds; ++round) {
    for (Contender& each : contenders) {
      const auto start = std::chrono::steady_clock::now();
      const bool is_accepted = each.accepts(trace);
      const std::chrono::duration<double, std::nano> time =
          std::chrono::steady_clock::now() - start;
      if (!is_accepted) {
        std::cerr << each.name << " refuses a valid trace\n";
        return 1;
      }
      each.best_nanoseconds = std::min(each.best_nanoseconds, time.count());
    }
  }

  const char* separator = "{";
  for (const Contender& each : contenders) {
    std::cout << separator << '"' << each.name << "\": " << each.best_nanoseconds / events;
    separator = ", ";
  }
  std::cout << "}\n";
  return 0;
}

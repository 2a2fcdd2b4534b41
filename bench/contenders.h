// Times several ways to take one trace, for the benchmarks of generated monitors.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <limits>
#include <vector>

template <class Trace>
struct Contender {
  const char* name;
  /// Volatile, so that the compiler can neither drop a call nor move it past the clock.
  bool (*volatile accepts)(const Trace&);
  double best_nanoseconds = std::numeric_limits<double>::infinity();
};

/// Prints a JSON object with the best time of each for one of the trace's `events`, in nanoseconds.
/// They take turns, and each must accept the trace. Returns the program's exit status.
template <class Trace>
int print_times(std::vector<Contender<Trace>> contenders, const Trace& trace, std::size_t events) {
  constexpr int rounds = 15;
  for (int round = 0; round < rounds; ++round) {
    for (Contender<Trace>& each : contenders) {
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
  for (const Contender<Trace>& each : contenders) {
    std::cout << separator << '"' << each.name
              << "\": " << each.best_nanoseconds / static_cast<double>(events);
    separator = ", ";
  }
  std::cout << "}\n";
  return 0;
}

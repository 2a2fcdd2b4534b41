// For programs that test generated monitors: prints all that a monitor does, through its API alone.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/reference/events.h"

namespace walk {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

/// The states of a monitor, numbered as they are met.
template <class Monitor>
struct States {
  std::vector<typename Monitor::Saved> saved{Monitor().save()};

  std::size_t number(const Monitor& monitor) {
    const auto known = std::find(saved.begin(), saved.end(), monitor.save());
    const auto position = static_cast<std::size_t>(known - saved.begin());
    if (known == saved.end()) saved.push_back(monitor.save());
    return position;
  }
};

/// A line for each state, breadth first: whether it can end, where each expected symbol leads, and
/// then the fate of each event: its target, `-` if it is unexpected and `?` if it is unknown.
template <class Monitor>
void print() {
  static_assert(std::is_trivially_copyable_v<Monitor>);
  static const std::vector<reference::Event> events = reference::all_events();
  States<Monitor> states;
  for (std::size_t state = 0; state < states.saved.size(); ++state) {
    Monitor monitor;
    require(monitor.restore(states.saved[state]), "restore");
    require(monitor.finished() == (monitor.can_end() && monitor.expected().empty()), "finished");
    std::printf("%s", monitor.can_end() ? "final" : "open");
    for (const auto symbol : monitor.expected()) {
      Monitor stepped = monitor;
      Monitor ran = monitor;
      require(monitor.allows(symbol) && stepped.step(symbol), "an expected symbol");
      require(ran.run(&symbol, 1) == 1 && ran.save() == stepped.save(), "run");
      std::printf(" %d>%zu", static_cast<int>(symbol), states.number(stepped));
    }
    for (const reference::Event& event : events) {
      Monitor stepped = monitor;
      const gt::Verdict verdict =
          with_runtime_event(event, [&](const gt::Event& each) { return stepped.step(each); });
      require(verdict || stepped.save() == monitor.save(), "a refusal leaves the state");
      if (verdict) {
        std::printf(" %zu", states.number(stepped));
      } else {
        std::printf(verdict.reason == gt::Reason::unknown ? " ?" : " -");
      }
    }
    std::printf("\n");
  }
}

/// Long random traces, each with one symbol replaced: a batch must stop where single steps do.
template <class Monitor>
void check_runs() {
  using Symbol = std::decay_t<decltype(*Monitor().expected().begin())>;
  std::uint32_t seed = 1;
  const auto below = [&](std::size_t bound) {
    seed = (seed * 1664525) + 1013904223;
    return (seed >> 8U) % bound;
  };
  for (int round = 0; round < 20; ++round) {
    std::vector<Symbol> trace;
    for (Monitor monitor; trace.size() < 900 && !monitor.expected().empty();) {
      const auto expected = monitor.expected();
      trace.push_back(*std::next(expected.begin(), static_cast<int>(below(expected.size()))));
      if (Monitor next = monitor;
          next.step(trace.back()) && next.expected().empty() && below(99) > 0) {
        trace.pop_back();  // it would end the trace
      } else {
        monitor = next;
      }
    }
    trace[below(trace.size())] = static_cast<Symbol>(below(round % 4 == 0 ? 256 : 8));

    Monitor stepped;
    std::size_t count = 0;
    while (count < trace.size() && stepped.step(trace[count])) ++count;
    Monitor ran;
    require(ran.run(trace.data(), trace.size()) == count && ran.save() == stepped.save(), "run");
  }
}

/// Prints the timeouts that fire before and after the event, and whether a deadline is missed.
template <class Monitor>
gt::Verdict step_at(Monitor& monitor, const gt::Event& event, std::chrono::seconds now) {
  Monitor direct = monitor;
  const auto due = monitor.next_due();
  const auto before = monitor.advance(now);
  require((due && *due < now) == (!before.empty() || !before.missed.empty()), "next_due");
  const gt::Verdict verdict = monitor.step(event);
  require(
      direct.step(event, now) == (before.missed.empty() ? verdict.reason : gt::Reason::deadline),
      "step with a time");
  for (const auto& fired : {before, monitor.advance(now)}) {
    for (const auto symbol : fired) std::printf("%s ", std::string(name(symbol)).c_str());
  }
  if (!before.missed.empty()) std::printf("missed ");
  return verdict;
}

/// A line for each of these events and seconds in turn: its fate, whether the monitor can then end,
/// and what it expects. The state passes through `save` and `restore` before each.
template <class Monitor, bool has_timers>
void follow(const std::vector<std::pair<std::size_t, int>>& trace) {
  static const std::vector<reference::Event> events = reference::all_events();
  typename Monitor::Saved saved = Monitor().save();
  for (const auto& step : trace) {
    Monitor monitor;
    require(monitor.restore(saved), "restore");
    const gt::Verdict verdict = with_runtime_event(events[step.first], [&](const gt::Event& each) {
      if constexpr (has_timers) {
        return step_at(monitor, each, std::chrono::seconds(step.second));
      } else {
        return monitor.step(each);
      }
    });
    saved = monitor.save();
    std::printf("%s %s", std::string(name(verdict.reason)).c_str(),
                monitor.can_end() ? "final" : "open");
    for (const auto symbol : monitor.expected()) std::printf(" %d", static_cast<int>(symbol));
    std::printf("\n");
  }
}

}  // namespace walk

// Times the steps of headers in C beside those of the same specs in C++, and prints a JSON object
// of nanoseconds per event. bench/languages.py builds it with c_step.c and the headers.
#include "c_step.h"

#include <array>
#include <chrono>
#include <string>

#include "bids.hpp"
#include "contenders.h"
#include "random_ids.h"
#include "timed_publications.hpp"
#include "window.hpp"

namespace {

constexpr std::size_t count = 3'000'000;

struct Trace {
  std::vector<std::uint8_t> symbols;
  /// The event of each symbol.
  std::array<gt::Event, 6> events;
  std::array<gt_event, 6> c_events{};
  std::vector<std::int64_t> amounts;
  std::vector<std::int64_t> ids;
};

bool by_symbols(const Trace& trace) {
  window::Monitor monitor;
  for (const std::uint8_t symbol : trace.symbols) {
    if (!monitor.step(window::Symbol{symbol})) return false;
  }
  return true;
}

bool by_events(const Trace& trace) {
  window::Monitor monitor;
  for (const std::uint8_t symbol : trace.symbols) {
    if (!monitor.step(trace.events[symbol])) return false;
  }
  return true;
}

bool by_bids(const Trace& trace) {
  bids::Monitor monitor;
  for (const std::int64_t amount : trace.amounts) {
    if (!monitor.step(bids::bid{amount})) return false;
  }
  return true;
}

bool by_keys(const Trace& trace) {
  namespace spec = timed_publications;
  spec::Monitor monitor;
  gt::Verdict verdict = monitor.step(spec::Symbol::connect, std::chrono::microseconds(0));
  for (std::size_t i = 0; i < count && verdict; ++i) {
    const std::chrono::microseconds now(i);
    verdict = i >= open_ids && i % 2 == 0 ? monitor.step(spec::puback{trace.ids[i]}, now)
                                          : monitor.step(spec::publish{trace.ids[i]}, now);
  }
  return verdict;
}

}  // namespace

int main() {
  const std::vector<std::string> labels{"msg1", "ack1", "msg2", "ack2", "msg3", "ack3"};
  const std::vector<std::string> roles{"a", "b"};
  Trace trace;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    trace.events[i] = {labels[i], roles[i % 2], roles[1 - (i % 2)]};
    trace.c_events[i].label = gt_text_of(labels[i].c_str());
    trace.c_events[i].from = gt_text_of(roles[i % 2].c_str());
    trace.c_events[i].to = gt_text_of(roles[1 - (i % 2)].c_str());
  }
  std::mt19937 random(1);
  for (window::Monitor monitor; trace.symbols.size() < count;) {
    const auto symbol = static_cast<std::uint8_t>(random() % labels.size());
    if (monitor.step(window::Symbol{symbol})) trace.symbols.push_back(symbol);
  }
  for (std::int64_t amount = 0; trace.amounts.size() < count;)
    trace.amounts.push_back(amount += 1 + static_cast<std::int64_t>(random() % 100));
  trace.ids = random_ids(count);

  return print_times<Trace>(
      {{"symbol", by_symbols},
       {"event", by_events},
       {"data", by_bids},
       {"keys", by_keys},
       {"c symbol", [](const Trace& t) { return c_by_symbols(t.symbols.data(), count); }},
       {"c event",
        [](const Trace& t) { return c_by_events(t.symbols.data(), count, t.c_events.data()); }},
       {"c data", [](const Trace& t) { return c_by_bids(t.amounts.data(), count); }},
       {"c keys", [](const Trace& t) { return c_by_keys(t.ids.data(), count, open_ids); }}},
      trace, count);
}

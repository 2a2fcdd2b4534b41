// Times the steps of `family bids` beside those of `family plain-bids`, which has no condition and
// no assignment, and prints a JSON object of nanoseconds per event. bench/run builds it with the
// headers.
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "bids.hpp"
#include "contenders.h"
#include "lazy_bids.hpp"
#include "lazy_plain_bids.hpp"
#include "plain_bids.hpp"

namespace {

struct Trace {
  /// All of `bid`, which the compiler cannot know.
  std::vector<std::uint8_t> symbols;
  std::vector<std::int64_t> amounts;
};

template <class Monitor, class Symbol>
bool by_symbols(const Trace& trace) {
  Monitor monitor;
  for (const std::uint8_t symbol : trace.symbols) {
    if (!monitor.step(static_cast<Symbol>(symbol))) return false;
  }
  return monitor.can_end();
}

template <class Monitor, class Bid>
bool by_structs(const Trace& trace) {
  Monitor monitor;
  for (const std::int64_t amount : trace.amounts) {
    if (!monitor.step(Bid{amount})) return false;
  }
  return monitor.can_end();
}

template <class Monitor>
bool by_events(const Trace& trace) {
  const std::array<std::string_view, 2> labels{"bid", "other"};
  Monitor monitor;
  for (std::size_t i = 0; i < trace.amounts.size(); ++i) {
    const std::array fields{gt::Field{"amount", trace.amounts[i]}};
    if (!monitor.step({.label = labels.at(trace.symbols[i]), .fields = fields})) return false;
  }
  return monitor.can_end();
}

}  // namespace

int main() {
  constexpr std::size_t events = 3'000'000;
  std::mt19937 random(1);
  Trace trace{std::vector<std::uint8_t>(events), {}};
  for (std::int64_t amount = 0; trace.amounts.size() < events;)
    trace.amounts.push_back(amount += 1 + static_cast<std::int64_t>(random() % 100));

  return print_times<Trace>(
      {
          {"plain", by_symbols<plain_bids::Monitor, plain_bids::Symbol>},
          {"data", by_structs<bids::Monitor, bids::bid>},
          {"plain event", by_events<plain_bids::Monitor>},
          {"data event", by_events<bids::Monitor>},
          {"plain lazy", by_symbols<lazy_plain_bids::Monitor, lazy_plain_bids::Symbol>},
          {"data lazy", by_structs<lazy_bids::Monitor, lazy_bids::bid>},
      },
      trace, events);
}

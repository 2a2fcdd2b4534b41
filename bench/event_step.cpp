// Times `step` on whole events, beside re2c's matcher followed by `step(Symbol)`, and prints a JSON
// object of nanoseconds per event. bench/run builds it with the generated files.
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "contenders.h"
#include "window.hpp"
#include "window_labels.hpp"
#include "window_typed.hpp"

// `family window-matcher` defines these. Its code is put in front of this file, so they can be
// inlined.
int peer_symbol(const char* p);  // NOLINT(misc-use-internal-linkage)
int peer_role(const char* p);    // NOLINT(misc-use-internal-linkage)

namespace {

/// The numbers of valid symbols. Symbols 2i and 2i + 1 are message and acknowledgement i.
using Trace = std::vector<std::uint8_t>;

/// The event of each symbol. `main` fills them in, so the compiler does not know their text. Each
/// name is followed by a NUL, which re2c needs.
std::array<gt::Event, 6> events;

template <class Monitor>
bool by_event(const Trace& trace) {
  Monitor monitor;
  for (const std::uint8_t symbol : trace) {
    if (!monitor.step(events[symbol])) return false;
  }
  return true;
}

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): each name is followed by a NUL
template <bool has_roles>
bool by_peer(const Trace& trace) {
  window::Monitor monitor;
  for (const std::uint8_t symbol : trace) {
    const gt::Event& event = events[symbol];
    const int found = peer_symbol(event.label.data());
    if (has_roles && (peer_role(event.from.data()) != found % 2 ||
                      peer_role(event.to.data()) != 1 - (found % 2)))
      return false;
    if (!monitor.step(static_cast<window::Symbol>(found))) return false;
  }
  return true;
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

/// The time includes the jump by which a program comes to know which struct it has.
bool by_struct(const Trace& trace) {
  window_typed::Monitor monitor;
  const auto step = [&](std::uint8_t symbol, std::int64_t serial) {
    switch (symbol) {
      case 0:
        return monitor.step(window_typed::m1{serial});
      case 1:
        return monitor.step(window_typed::a1{serial});
      case 2:
        return monitor.step(window_typed::m2{serial});
      case 3:
        return monitor.step(window_typed::a2{serial});
      case 4:
        return monitor.step(window_typed::m3{serial});
      default:
        return monitor.step(window_typed::a3{serial});
    }
  };
  for (std::int64_t serial = 0; const std::uint8_t symbol : trace) {
    if (!step(symbol, ++serial)) return false;
  }
  return true;
}

}  // namespace

int main() {
  const std::vector<std::string> labels{"msg1", "ack1", "msg2", "ack2", "msg3", "ack3"};
  const std::vector<std::string> roles{"a", "b"};
  for (std::size_t i = 0; i < events.size(); ++i)
    events[i] = {labels[i], roles[i % 2], roles[1 - (i % 2)]};

  std::mt19937 random(1);  // a fixed seed, so that every run times the same trace
  Trace trace;
  for (window::Monitor monitor; trace.size() < 10'000'000;) {
    const auto symbol = static_cast<std::uint8_t>(random() % events.size());
    if (monitor.step(window::Symbol{symbol})) trace.push_back(symbol);
  }
  return print_times<Trace>({{"label", by_event<window_labels::Monitor>},
                             {"route", by_event<window::Monitor>},
                             {"struct", by_struct},
                             {"peer label", by_peer<false>},
                             {"peer route", by_peer<true>}},
                            trace, trace.size());
}

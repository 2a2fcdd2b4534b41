// The target for the saved states of generated headers.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <tuple>
#include <vector>

#include "lazy_orders.hpp"
#include "orders.hpp"
#include "sale.hpp"
#include "tasks.hpp"
#include "tests/fuzz/targets.h"

namespace gtc::fuzz {
namespace {

/// Takes some events, each of which one of the specs knows.
template <class Monitor>
void step_through(Monitor& monitor) {
  for (const int id : {1, 2, 1}) {
    const std::vector<gt::Field> fields{{"id", id}, {"n", id}, {"who", "ann"}};
    for (const char* label : {"open", "add", "approve", "commit", id == 2 ? "done" : "open"})
      monitor.step(gt::Event{.label = label, .fields = fields});
    for (const auto symbol : monitor.expected()) std::ignore = monitor.allows(symbol);
  }
}

/// Format 4 has the FNV-1a hash of its other bytes, which a fuzzer would never find.
template <class Saved>
void mend_checksum(Saved& saved) {
  if (saved.size() < 24 || saved[0] != 4) return;
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (std::size_t i = 0; i < saved.size(); ++i) {
    if (i < 16 || i >= 24) hash = (hash ^ saved[i]) * 0x100000001B3U;
  }
  for (std::size_t i = 0; i < 8; ++i) saved[16 + i] = static_cast<std::uint8_t>(hash >> (8 * i));
}

/// A byte of `changes` is XORed to that of a true state, so that spaces leave it as it is.
template <class Monitor>
bool restore_changed(std::string_view changes) {
  Monitor monitor;
  step_through(monitor);
  typename Monitor::Saved saved = monitor.save();
  if constexpr (requires { saved.resize(0); }) {
    if (changes.size() > saved.size() || changes.ends_with('$')) saved.resize(changes.size());
  }
  for (std::size_t i = 0; i < std::min(saved.size(), changes.size()); ++i)
    saved[i] ^= static_cast<std::uint8_t>(changes[i] ^ ' ');
  mend_checksum(saved);

  Monitor restored;
  if (!restored.restore(saved)) return false;
  if (!monitor.restore(restored.save())) std::abort();
  step_through(restored);
  if constexpr (requires { restored.advance(std::chrono::hours(1)); })
    restored.advance(std::chrono::hours(1));
  return true;
}

}  // namespace

bool restore_saved_state(std::string_view input) {
  if (input.empty()) return false;
  const std::array<Target, 4> monitors{
      restore_changed<sale::Monitor>, restore_changed<tasks::Monitor>,
      restore_changed<orders::Monitor>, restore_changed<lazy_orders::Monitor>};
  return monitors.at(static_cast<unsigned char>(input.front()) % monitors.size())(input.substr(1));
}

}  // namespace gtc::fuzz

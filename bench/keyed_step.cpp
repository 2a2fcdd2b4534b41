// Times the steps of `family publications` and `family timed-publications` with 64 ids in flight,
// and prints a JSON object of nanoseconds per event. bench/run builds it with the headers.
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "contenders.h"
#include "lazy_publications.hpp"
#include "lazy_timed_publications.hpp"
#include "publications.hpp"
#include "random_ids.h"
#include "timed_publications.hpp"

namespace {

template <class Monitor, class Symbol, class Publish, class Puback>
bool accepts_all(const std::vector<std::int64_t>& ids) {
  Monitor monitor;
  const auto step = [&](const auto& message, [[maybe_unused]] std::size_t position) {
    if constexpr (requires { monitor.next_due(); }) {
      return monitor.step(message, std::chrono::microseconds(position));
    } else {
      return monitor.step(message);
    }
  };
  if (!step(Symbol::connect, 0)) return false;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const bool is_puback = i >= open_ids && i % 2 == 0;
    if (!(is_puback ? step(Puback{ids[i]}, i) : step(Publish{ids[i]}, i))) return false;
  }
  return monitor.vars().in_flight == open_ids;
}

}  // namespace

int main() {
  namespace plain = publications;
  namespace timed = timed_publications;
  namespace lazy = lazy_publications;
  namespace both = lazy_timed_publications;
  constexpr std::size_t events = 1'000'000;
  const std::vector<std::int64_t> ids = random_ids(events);
  return print_times<std::vector<std::int64_t>>(
      {
          {"table", accepts_all<plain::Monitor, plain::Symbol, plain::publish, plain::puback>},
          {"timed table",
           accepts_all<timed::Monitor, timed::Symbol, timed::publish, timed::puback>},
          {"lazy", accepts_all<lazy::Monitor, lazy::Symbol, lazy::publish, lazy::puback>},
          {"timed lazy", accepts_all<both::Monitor, both::Symbol, both::publish, both::puback>},
      },
      ids, events);
}

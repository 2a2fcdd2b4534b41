// A protocol's timers, flattened into the arrays that the runtime reads.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "compiler/model/alphabet.h"
#include "runtime/gt/timers.hpp"

namespace gtc {

/// Owns the arrays of a gt::detail::TimerTables, which describes them. The number of a timer is its
/// TimerId, and durations are counted in `tick`s.
struct TimerSystem {
  TimerSystem(const Protocol& protocol, const Alphabet& alphabet, std::chrono::nanoseconds tick);

  gt::detail::TimerTables tables() const {
    return {timeout_count, static_cast<std::uint32_t>(timers.size()), timers.data(), symbols.data(),
            effects.data()};
  }

  std::uint32_t timeout_count = 0;
  std::vector<gt::detail::TimerRule> timers;
  std::vector<gt::detail::TimedSymbol> symbols;
  std::vector<gt::detail::TimerEffect> effects;
  /// For each effect, the condition that an event of its symbol must meet to have that effect. It
  /// is `none` if every such event has it.
  std::vector<ActionId> conditions;
};

}  // namespace gtc

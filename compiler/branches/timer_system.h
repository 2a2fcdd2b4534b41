// A protocol's timers, flattened into the arrays that the runtime reads.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "compiler/model/alphabet.h"
#include "compiler/model/lowering.h"
#include "runtime/gt/dynamic_timers.hpp"

namespace gtc {

/// Owns the arrays of a gt::detail::TimerTables, which describes them. The number of a timer is its
/// TimerId, and durations are counted in `tick`s.
struct TimerSystem {
  TimerSystem(const Protocol& protocol, const Alphabet& alphabet, std::chrono::nanoseconds tick);

  gt::detail::TimerTables tables() const {
    return {timeout_count, static_cast<std::uint32_t>(timers.size()), timers.data(), symbols.data(),
            effects.data()};
  }

  /// `timer_tables` must be the result of `tables()`, and outlive this one.
  gt::detail::DynamicTables dynamic_tables(const gt::detail::TimerTables& timer_tables) const {
    return {&timer_tables, rules.data(), actions.data(), per_second, max_ticks};
  }

  std::uint32_t timeout_count = 0;
  std::vector<gt::detail::TimerRule> timers;
  std::vector<gt::detail::TimedSymbol> symbols;
  std::vector<gt::detail::TimerEffect> effects;
  /// For each effect, the condition that an event of its symbol must meet to have that effect. It
  /// is `none` if every such event has it.
  std::vector<ActionId> conditions;

  // The rest is for a gt::detail::DynamicTables. The number of an action is its ActionId.

  std::vector<gt::detail::DynamicRule> rules;
  std::vector<std::uint32_t> actions;
  /// For each effect, its LoweredTimer::Effect::probe.
  std::vector<ActionId> probes;
  gt::detail::Tick per_second;
  gt::detail::Tick max_ticks;
};

/// Null for a timer of the whole conversation.
const LoweredTimer* lowered_timer(const Protocol& protocol, TimerId timer);

}  // namespace gtc

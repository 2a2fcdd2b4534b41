// How often a random walk takes each symbol, in a protocol with keys or collections.
//
// With equal chances, a walk would leave an `each` after an event or two, or let a queue grow
// without bound. The weights keep a handful of exchanges and elements in flight instead.
#pragma once

#include <cstddef>
#include <vector>

#include "monitor/engine/program.h"

namespace gtc::monitor {

class SymbolWeights {
 public:
  /// `length` is that of the conversations that are wanted.
  SymbolWeights(const MonitorProgram& program, std::size_t length);

  /// A positive weight for each of the symbols.
  std::vector<std::size_t> in(const State& state, const std::vector<SymbolId>& symbols) const;

 private:
  /// If a symbol has several effects, the last of these counts.
  enum class Effect : std::uint8_t { none, leaves_each, shrinks, grows };

  Effect effect_of(const Term& term);
  /// The branches that have started and can go on, and the elements that an event may remove.
  std::size_t in_flight(const Valuation& values) const;

  const MonitorProgram& program_;
  const Protocol& protocol_ = program_.protocol();
  std::size_t length_;
  IdVector<SymbolId, Effect> effects_;
  IdVector<CollectionId, bool> can_shrink_;
};

}  // namespace gtc::monitor

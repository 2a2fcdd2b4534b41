// A way from a state to one in which the protocol can end.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "monitor/simulate/player.h"

namespace gtc::monitor {

class EndFinder {
 public:
  explicit EndFinder(const Player& player);

  /// Returns nothing if there is none, or if locks have led the search astray for too long.
  std::optional<std::vector<SymbolId>> find(const Moment& start);

 private:
  /// The fewest events to an end, if no message were locked.
  double distance(const gt::detail::Process& process);
  double distance(const State& state);

  const Player& player_;
  /// Of each point. They can double with each definition, and are infinite where there is no end.
  std::vector<double> distances_;
  /// The parts of states that were looked at since the search last came nearer to an end.
  std::size_t work_ = 0;
};

}  // namespace gtc::monitor

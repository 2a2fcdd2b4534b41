// A way from a state to one in which the protocol can end.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "monitor/simulate/player.h"
#include "monitor/simulate/sampler.h"

namespace gtc::monitor {

class EndFinder {
 public:
  EndFinder(const Player& player, Sampler& sampler);

  /// Returns nothing if there is none, or if locks or conditions have led the search astray for too
  /// long.
  std::optional<std::vector<Sample>> find(const Moment& start);

 private:
  /// The fewest events to an end, if no message were locked, and all conditions held.
  double distance(const gt::detail::Process& process);
  double distance(const State& state);

  const Player& player_;
  Sampler& sampler_;
  /// Of each point. They can double with each definition, and are infinite where there is no end.
  std::vector<double> distances_;
  /// The parts of states that were looked at since the search last came nearer to an end.
  std::size_t work_ = 0;
};

}  // namespace gtc::monitor

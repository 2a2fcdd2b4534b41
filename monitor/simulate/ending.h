// Finds events that lead from a state to one in which the protocol can end.
#pragma once

#include <optional>
#include <vector>

#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {

/// A greedy best-first search, guided by an estimate of the events that are left.
class EndFinder {
 public:
  EndFinder(const Simulator& simulator, Sampler& sampler);

  /// Returns nothing if no end can be reached, or if locks or conditions have kept the search from
  /// getting nearer to one for too long.
  std::optional<std::vector<Sample>> find(const TimedState& start);

 private:
  /// The fewest events to an end, if no message were locked, and all conditions held.
  double distance(const gt::detail::Process& process);
  /// An estimate of the same for a net.
  double distance(const Marking& marking);
  double distance(const State& state);

  const Simulator& simulator_;
  Sampler& sampler_;
  /// Null unless the program is a net.
  const driver::PetriNet* net_;
  /// The distance of each point, or of each place of a net. Distances can double with each
  /// definition, and are infinite where there is no end.
  std::vector<double> distances_;
  /// The parts of states that were looked at since the search last came nearer to an end.
  std::size_t work_ = 0;
};

}  // namespace gtc::monitor

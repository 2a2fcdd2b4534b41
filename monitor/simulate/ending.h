// Finds events that lead from a state to one in which the protocol can end.
#pragma once

#include <optional>
#include <vector>

#include "monitor/simulate/data_distance.h"
#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {

/// The elements of all the state's collections. The cost of a step grows with it.
std::size_t row_count(const MonitorProgram& program, const State& state);

/// The condition that an event of `message` has the keys of the branch. It adds to the pool.
ExprId is_of_branch(const Protocol& protocol, MessageId message, const KeyedBranch& branch);

/// A greedy best-first search, guided by an estimate of the events that are left.
class EndFinder {
 public:
  EndFinder(const Simulator& simulator, Sampler& sampler);

  /// Returns nothing if no end can be reached, or if locks or conditions have kept the search from
  /// getting nearer to one for too long.
  std::optional<std::vector<TimedEvent>> find(const TimedState& start);
  /// False if the type that is left has no end, whatever the data.
  bool has_end(const State& state);

 private:
  static std::size_t work_of(const TimedEvent& step);
  /// The events of `symbol` that are worth trying.
  std::vector<TimedEvent> samples(const TimedState& timed, SymbolId symbol);
  /// For a few open branches that take the symbol, the condition that an event is that branch's.
  std::vector<ExprId> open_keys(const State& state, SymbolId symbol) const;

  /// The fewest events to an end, if no message were locked, and all conditions held.
  double distance(const gt::detail::Process& process);
  /// An estimate of the same for a net.
  double distance(const Marking& marking);
  double distance(const State& state);
  /// With collections, the distance of a state counts its guards and its open branches too.
  double distance_with_data(const Alternative& state);

  const Simulator& simulator_;
  Sampler& sampler_;
  /// Null unless the program is a net.
  const driver::PetriNet* net_;
  /// The distance of each point, or of each place of a net. Distances can double with each
  /// definition, and are infinite where there is no end.
  std::vector<double> distances_;
  BranchDistances branches_;
  /// The parts of states that were looked at since the search last came nearer to an end.
  std::size_t work_ = 0;
};

}  // namespace gtc::monitor

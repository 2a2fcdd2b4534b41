#include "compiler/automata/predecessors.h"

#include <numeric>

namespace gtc {

Predecessors::Predecessors(const Automaton& graph, llvm::function_ref<bool(Edge)> counts)
    : first_(graph.state_count() + 1, 0) {
  const auto for_each_edge = [&](auto visit) {
    for (const StateId state : graph.states()) {
      for (const Edge edge : graph.edges(state)) {
        if (!counts || counts(edge)) visit(state, first_[index(edge.target)]);
      }
    }
  };
  for_each_edge([](StateId, std::uint32_t& count) { ++count; });
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  sources_.resize_for_overwrite(first_.back());
  for_each_edge([&](StateId source, std::uint32_t& end) { sources_[--end] = source; });
}

IdVector<StateId, bool> Predecessors::leading_to(
    llvm::function_ref<bool(StateId)> is_target) const {
  IdVector<StateId, bool> reaches(first_.size() - 1);
  std::vector<StateId> found;
  for (const StateId state : reaches.ids()) {
    if (!is_target(state)) continue;
    reaches[state] = true;
    found.push_back(state);
  }
  for (std::size_t done = 0; done < found.size() && found.size() < reaches.size(); ++done) {
    for (const StateId source : of(found[done])) {
      if (reaches[source]) continue;
      reaches[source] = true;
      found.push_back(source);
    }
  }
  return reaches;
}

}  // namespace gtc

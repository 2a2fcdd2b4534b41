#include "compiler/automata/predecessors.h"

#include <vector>

namespace gtc {

IdVector<StateId, bool> Predecessors::leading_to(
    llvm::function_ref<bool(StateId)> is_target) const {
  IdVector<StateId, bool> reaches(state_count());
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

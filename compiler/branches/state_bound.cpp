// A quick estimate that shows when a protocol has too many states, without exploring them.
#include <algorithm>
#include <vector>

#include "compiler/branches/packed_system.h"

namespace gtc {
namespace {

struct StateCount {
  double states = 0;
  bool can_finish = false;
};

/// Counts the states of one branch, given the `counts` of the branches of its forks.
StateCount count_states(const PackedSystem& system, const Branch& branch,
                        const IdVector<BranchId, StateCount>& counts) {
  StateCount total;
  std::vector<bool> seen(branch.points.size());
  for (std::vector<PointIndex> work{0}; !work.empty();) {
    const PointIndex at = work.back();
    work.pop_back();
    if (seen[at]) continue;
    seen[at] = true;
    total.can_finish |= at == branch.finished;
    const Point& point = branch.points[at];
    if (!point.fork.empty()) {
      StateCount fork{1, true};
      for (const ForkBranch inner : point.fork) {
        fork.states *= counts[inner.branch].states;
        fork.can_finish &= counts[inner.branch].can_finish;
      }
      // A fork is left as it finishes, and may be entered by its first step.
      total.states += std::max(fork.states - 2, 0.0);
      if (fork.can_finish) work.push_back(point.after_fork);
      continue;
    }
    ++total.states;
    work.insert(work.end(), point.steps.entries.begin(), point.steps.entries.end());
    for (const Move& move : point.steps.moves) {
      if (system.is_free(move.message)) work.push_back(move.target);
    }
  }
  total.states = std::max(total.states, 1.0);
  return total;
}

}  // namespace

/// The bound follows only the messages that nothing can lock. The branches of a fork take those
/// independently, so their counts multiply.
double PackedSystem::least_states() const {
  IdVector<BranchId, StateCount> counts(tables_.branches.size());
  for (const BranchId id : tables_.innermost_first)
    counts[id] = count_states(*this, tables_.branches[id], counts);
  return counts[BranchTables::main].states;
}

}  // namespace gtc

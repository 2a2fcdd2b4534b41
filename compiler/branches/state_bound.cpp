#include "compiler/branches/state_bound.h"

#include <algorithm>
#include <vector>

namespace gtc {
namespace {

class StateCounter {
 public:
  struct Count {
    double states = 0;
    bool can_finish = false;
  };

  explicit StateCounter(const PackedSystem& system)
      : system_(system), counts_(system.tables().branches.size()) {}

  /// Recurses as deep as forks nest.
  Count of(BranchId id) {
    if (counts_[id].states == 0) counts_[id] = count(system_.tables().branches[id]);
    return counts_[id];
  }

 private:
  Count of_fork(const Point& point) {
    Count all{1, true};
    for (const ForkBranch inner : point.fork) {
      const Count each = of(inner.branch);
      all = {all.states * each.states, all.can_finish && each.can_finish};
    }
    return all;
  }

  Count count(const Branch& branch) {
    Count total;
    std::vector<bool> seen(branch.points.size());
    for (std::vector<PointIndex> work{0}; !work.empty();) {
      const PointIndex at = work.back();
      work.pop_back();
      if (seen[at]) continue;
      seen[at] = true;
      total.can_finish |= at == branch.finished;
      const Point& point = branch.points[at];
      if (!point.fork.empty()) {
        // A fork is left as it finishes, and may be entered by its first step.
        const Count fork = of_fork(point);
        total.states += std::max(fork.states - 2, 0.0);
        if (fork.can_finish) work.push_back(point.after_fork);
        continue;
      }
      ++total.states;
      work.insert(work.end(), point.steps.entries.begin(), point.steps.entries.end());
      for (const Move& move : point.steps.moves) {
        if (system_.is_free(move.message)) work.push_back(move.target);
      }
    }
    total.states = std::max(total.states, 1.0);
    return total;
  }

  const PackedSystem& system_;
  IdVector<BranchId, Count> counts_;
};

}  // namespace

double bound_states(const PackedSystem& system) {
  return StateCounter(system).of(BranchTables::main).states;
}

}  // namespace gtc

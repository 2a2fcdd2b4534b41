#include "compiler/branches/branch_facts.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc {

BranchFacts::BranchFacts(const PackedSystem& system)
    : system_(system), facts_(system.tables().branches.size()) {
  for (const BranchId id : system.tables().innermost_first) compute(id);
}

void BranchFacts::spend(std::size_t work) const {
  work_ += work;
  if (work_ > max_reduction_work) throw TooLarge("the reduced search takes too long", "");
}

void BranchFacts::compute(BranchId id) {
  Messages all;
  for (const Point& point : (*this)[id].points) {
    for (const ForkBranch inner : point.fork) {
      spend(messages(inner.branch).size());
      llvm::append_range(all, messages(inner.branch));
    }
    for (const Steps* steps : {&point.steps, &point.escapes}) {
      for (const Move& move : steps->moves) all.push_back(move.message);
    }
  }
  Facts& facts = facts_[id];
  facts.all = sorted_set(std::move(all));

  const Point& start = (*this)[id].points.front();
  facts.firsts = offered(id, start.escapes);
  bool can_leave = true;
  for (const ForkBranch inner : start.fork) {
    llvm::append_range(facts.firsts, facts_[inner.branch].firsts);
    can_leave = can_leave && facts_[inner.branch].can_end;
  }
  if (can_leave) llvm::append_range(facts.firsts, offered(id, start.steps));
  facts.can_end = can_leave && start.can_end;
  spend(facts.firsts.size());
}

Messages BranchFacts::offered(BranchId branch, const Steps& steps) const {
  Messages found;
  for (const Move& move : steps.moves) found.push_back(move.message);
  for (const PointIndex entry : steps.entries) {
    for (const ForkBranch inner : (*this)[branch].points[entry].fork)
      llvm::append_range(found, facts_[inner.branch].firsts);
  }
  spend(1 + found.size());
  return found;
}

}  // namespace gtc

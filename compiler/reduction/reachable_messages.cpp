#include "compiler/reduction/reachable_messages.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace gtc {

bool ReachableMessages::can_come(MessageId message, BranchId branch, PointIndex point) {
  std::vector<bool>& points = known_[{message, branch}];
  if (points.empty()) points = points_before(message, branch);
  return points[point];
}

std::vector<bool> ReachableMessages::points_before(MessageId message, BranchId id) const {
  const std::vector<Point>& points = facts_[id].points;
  std::vector<std::vector<PointIndex>> sources(points.size());
  std::vector<PointIndex> work;
  for (PointIndex at = 0; at < points.size(); ++at) {
    if (!points[at].fork.empty()) sources[points[at].after_fork].push_back(at);
    for (const Steps* steps : {&points[at].steps, &points[at].escapes}) {
      facts_.spend(1 + steps->moves.size() + steps->entries.size() + points[at].fork.size());
      for (const PointIndex entry : steps->entries) sources[entry].push_back(at);
      for (const Move& move : steps->moves) {
        sources[move.target].push_back(at);
        if (move.message == message) work.push_back(at);
      }
    }
  }
  const auto has_message = [&](ForkBranch inner) {
    return std::ranges::binary_search(facts_.messages(inner.branch), message);
  };
  for (PointIndex at = 0; at < points.size(); ++at) {
    if (llvm::any_of(points[at].fork, has_message)) llvm::append_range(work, sources[at]);
  }

  std::vector<bool> found(points.size());
  while (!work.empty()) {
    const PointIndex at = work.back();
    work.pop_back();
    if (!found[at]) llvm::append_range(work, sources[at]);
    found[at] = true;
  }
  return found;
}

}  // namespace gtc

// Which messages a branch can still take.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "compiler/branches/branch_facts.h"

namespace gtc {

class ReachableMessages {
 public:
  explicit ReachableMessages(const BranchFacts& facts) : facts_(facts) {}

  /// Whether `message` occurs anywhere that the branch can get to from `point`, locks aside. The
  /// fork that is running there counts only if it can be entered again.
  bool can_come(MessageId message, BranchId branch, PointIndex point);

 private:
  std::vector<bool> points_before(MessageId message, BranchId id) const;

  const BranchFacts& facts_;
  std::map<std::pair<MessageId, BranchId>, std::vector<bool>> known_;
};

}  // namespace gtc

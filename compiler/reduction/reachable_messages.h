// Which messages a branch can still take from each of its points.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "compiler/branches/branch_facts.h"

namespace gtc {

/// Answers by one backward search for each message and branch, whose result is cached.
class ReachableMessages {
 public:
  explicit ReachableMessages(const BranchFacts& facts) : facts_(facts) {}

  /// Whether `message` occurs anywhere that `branch` can get to from `point`, ignoring locks. The
  /// messages of the fork that is running at `point` count only if that fork can be entered again:
  /// ask about its branches separately.
  bool can_come(MessageId message, BranchId branch, PointIndex point);

 private:
  std::vector<bool> points_before(MessageId message, BranchId id) const;

  const BranchFacts& facts_;
  std::map<std::pair<MessageId, BranchId>, std::vector<bool>> known_;
};

}  // namespace gtc

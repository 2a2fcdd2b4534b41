// Which messages each branch of a bounded protocol has, and offers first. This serves the checks
// that look at one branch at a time instead of building the product of all.
#pragma once

#include <cstddef>
#include <vector>

#include "compiler/branches/packed_system.h"

namespace gtc {

using Messages = std::vector<MessageId>;

class BranchFacts {
 public:
  explicit BranchFacts(const PackedSystem& system);

  const PackedSystem& system() const { return system_; }
  const Branch& operator[](BranchId id) const { return system_.tables().branches[id]; }

  /// The messages that occur in a branch or its forks, sorted and distinct.
  const Messages& messages(BranchId branch) const { return facts_[branch].all; }

  /// The messages that these steps of `branch` offer, with one copy for each way to take it.
  Messages offered(BranchId branch, const Steps& steps) const;

  /// Counts work on these facts, and throws TooLarge past `max_reduction_work`.
  void spend(std::size_t work) const;

 private:
  struct Facts {
    Messages all;
    /// What the branch offers at its start, and whether it can end there.
    Messages firsts;
    bool can_end = false;
  };

  /// The facts of the branches of its forks must be known already.
  void compute(BranchId id);

  const PackedSystem& system_;
  IdVector<BranchId, Facts> facts_;
  mutable std::size_t work_ = 0;
};

}  // namespace gtc

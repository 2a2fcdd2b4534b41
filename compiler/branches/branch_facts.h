// The messages of each branch of a bounded protocol, for the checks that build no product.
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

  /// All that occur in a branch or its forks, sorted and distinct.
  const Messages& messages(BranchId branch) const { return facts_[branch].all; }

  /// What these steps of `branch` offer, each message as often as they offer it.
  Messages offered(BranchId branch, const Steps& steps) const;

  /// Counts work on these facts, and throws TooLarge past `max_reduction_work`.
  void spend(std::size_t work) const;

 private:
  struct Facts {
    Messages all;
    /// At its start.
    Messages firsts;
    bool can_end = false;
    bool is_known = false;
  };

  /// Recurses as deep as forks nest.
  void work_out(BranchId id);

  const PackedSystem& system_;
  IdVector<BranchId, Facts> facts_;
  mutable std::size_t work_ = 0;
};

}  // namespace gtc

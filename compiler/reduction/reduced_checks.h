// The checks on the states of a bounded protocol, without finding all of them.
#pragma once

#include <optional>
#include <set>

#include "compiler/checks/warnings.h"

namespace gtc {

struct ReducedVerdict {
  /// The checks that it could not finish. It skips those whose faults are allowed.
  std::set<Code> unchecked;
  /// Whether it gave up on one of those for lack of time or room.
  bool ran_out = false;
  /// A real trace, but perhaps not a shortest one.
  std::optional<Trace> deadlock = {};
  DeadMessages dead = {};
};

ReducedVerdict check_reduced(const PackedSystem& system, const Budget& budget,
                             const Diagnostics& diagnostics);

}  // namespace gtc

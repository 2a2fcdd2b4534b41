// Checks a bounded protocol without exploring all its states. It first tries the arguments of
// checks/by_branches.h, and then searches a ReducedSystem.
#pragma once

#include <optional>
#include <set>

#include "compiler/checks/warnings.h"

namespace gtc {

struct ReducedVerdict {
  /// The checks that were not finished. Those whose faults the spec allows are not included.
  std::set<Code> unchecked;
  /// Whether a check was abandoned at a limit on work or states.
  bool ran_out = false;
  /// A trace to a deadlock, though perhaps not a shortest one.
  std::optional<Trace> deadlock = {};
  DeadMessages dead = {};
};

/// Tries to prove that there is no `nondeterministic` or `bypass`, and to decide `deadlock` and
/// `dead`. It reports nothing: `diagnostics` only says which faults are allowed.
ReducedVerdict check_reduced(const PackedSystem& system, const Budget& budget,
                             const Diagnostics& diagnostics);

}  // namespace gtc

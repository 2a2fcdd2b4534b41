// Where each branch's bits lie in a packed state. See Note [Branches and points].
#pragma once

#include "compiler/branches/branch_tables.h"

namespace gtc {

/// Fills in the widths and offsets of a bounded protocol's tables. Throws TooLarge if forks nest
/// deeper than `max_nesting`, or if one state alone could be too wide or have too many successors.
/// Branches are shared, so small tables can describe a fork of exponentially many.
BranchTables laid_out(BranchTables tables, const Protocol& protocol);

}  // namespace gtc

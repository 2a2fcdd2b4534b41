// Works out how long a list must be before an action, so that each of the action's pops finds an
// element. Effects apply in order, so `l += x, pop_first(l)` needs none, and two pops need two.
#pragma once

#include <optional>

#include "compiler/frontend/gt/data/definedness.h"

namespace gtc::gt_frontend {

/// Requires exactly the sizes that the pops among `updates` need.
///
/// It follows each list's size as an expression over the values before the action. That is not
/// possible after a `-=` that is not the list's first effect, or after a loop that does more to the
/// list than only add or only pop. If a pop depends on such a size, returns its position.
std::optional<std::size_t> require_sizes(const Updates& updates, Expressions& expressions,
                                         Definedness& definedness);

}  // namespace gtc::gt_frontend

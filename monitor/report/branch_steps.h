// Tells which steps of a lowered protocol are those of a branch. See Note [Keys as collections].
#pragma once

#include <optional>

#include "compiler/data/keyed_branches.h"

namespace gtc::monitor {

/// Whether the action is a step of one of the `each`'s branches.
bool is_step_of(const Expressions& expressions, const Action& action, const LoweredEach& each);

/// The branch that an event with these `parts` moves on, if `message` takes it with `action` and
/// that is a step of this `each`.
std::optional<KeyedBranch> branch_of_step(const Protocol& protocol, EachId id, MessageId message,
                                          ActionId action, const Valuation& values,
                                          llvm::ArrayRef<gt::Value> parts);

}  // namespace gtc::monitor

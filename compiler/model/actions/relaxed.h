// Weaker forms of an action, which ask only about the branches of an `each`. They tell why an event
// was refused, and which events may come next. See Note [Keys as collections].
//
// They find an Op::is_next or an Op::is_unlocked only through `and` and `or`.
#pragma once

#include <cstdint>

#include "compiler/model/expressions.h"

namespace gtc {

/// `condition`, with `replacement(test)` for each test that its `and`s and `or`s join.
ExprId with_tests_replaced(Expressions& expressions, ExprId condition,
                           llvm::function_ref<ExprId(ExprId)> replacement);

/// The tests that stay real: Op::is_next, or that and Op::is_unlocked.
enum class Relaxation : std::uint8_t { next, unlocked };

/// The action in which every other condition holds. It has no updates. It keeps the assignments,
/// since the test of a later action may read them.
ActionId relaxed(Expressions& expressions, ActionId action, Relaxation relaxation);

/// A condition on the variables and collections that holds if some event may meet `where`.
ExprId without_event(Expressions& expressions, ExprId where);

}  // namespace gtc

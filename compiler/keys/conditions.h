// Takes apart the conditions of a branch. Such a condition joins two kinds of *test* by `and` and
// `or`: the user's own, and those that the lowering of a nested `each` has marked with Op::is_next.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/model/expressions.h"

namespace gtc {

/// The condition with each marked test replaced by `marked(test)`, and each other by `other(test)`.
ExprId map_tests(Expressions& expressions, ExprId condition,
                 llvm::function_ref<ExprId(const Expr&)> marked,
                 llvm::function_ref<ExprId(ExprId)> other);

/// The same condition without its marks.
ExprId unmarked(Expressions& expressions, ExprId condition);
/// What is left of the condition if all the user's tests hold. It has no marks.
ExprId structural_part(Expressions& expressions, ExprId condition);
/// What is left of it if every test fails that reads more than the `own` variables, or that can
/// overflow. So it implies the condition, and only a step of the branch itself can change it.
ExprId own_part(Expressions& expressions, ExprId condition, llvm::ArrayRef<VariableId> own);

bool can_overflow(const Expressions& expressions, ExprId value);
/// A condition that holds unless working `value` out overflows.
ExprId is_in_range(Expressions& expressions, ExprId value);

/// What `value` is while the `variables` are zero.
ExprId with_zeros(Expressions& expressions, ExprId value, llvm::ArrayRef<VariableId> variables);
/// The action as it is while the `variables` are zero, and the `maps` are empty.
ActionId with_nothing_in(Expressions& expressions, ActionId id, llvm::ArrayRef<CollectionId> maps,
                         llvm::ArrayRef<VariableId> variables);

/// What to join by `and` to a marked `test`, so that `rest` must hold too. That is `rest`
/// itself, unless it is `false`, which would absorb the mark and so change the reason of a refusal.
ExprId beside_mark(Expressions& expressions, ExprId test, ExprId rest);

}  // namespace gtc

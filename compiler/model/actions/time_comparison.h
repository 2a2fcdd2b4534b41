// Tells which comparisons of floats allow for the rounding of `now`.
#pragma once

#include "compiler/model/expressions.h"

namespace gtc {

/// The Op::now that is a term of the sum on either side of a comparison, or null. If there is one,
/// the engines compare the sides by gt::detail::time_difference.
inline const Expr* compared_now(const Expressions& expressions, const Expr& comparison) {
  for (const ExprId id : comparison.operands) {
    const Expr* term = &expressions[id];
    if (term->op == Op::add || term->op == Op::subtract) term = compared_now(expressions, *term);
    if (term != nullptr && term->op == Op::now) return term;
  }
  return nullptr;
}

}  // namespace gtc

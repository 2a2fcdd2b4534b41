// Fourier-Motzkin elimination for linear comparisons of ints. It is exact where it applies, and
// far cheaper than Z3's elimination, but its result does not keep the wording of the spec.
#pragma once

#include "compiler/model/expressions.h"

namespace gtc {

/// Eliminates each hidden int that occurs only in conjuncts such as `a + 2 * b <= c`, if that can
/// be done exactly and in little space. Some values of the hidden leaves that remain satisfy the
/// result exactly when some values of all of them satisfy `formula`.
ExprId eliminate_linear(Expressions& expressions, ExprId formula,
                        llvm::function_ref<bool(const Expr&)> is_hidden);

}  // namespace gtc

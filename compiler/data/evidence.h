// Says why an expression has its value: the scalars that it reads, and of each collection only the
// elements that matter.
#pragma once

#include <string>

#include "compiler/model/evaluate.h"

namespace gtc {

/// A phrase such as `n = 3, "west" is not in buyers, first(owed) = "bulk"`. It takes no longer than
/// evaluating the expression does, apart from a constant factor.
///
/// `evaluator` must be over `values` and `parts`, and have a row for each binder that is free in
/// the expression.
std::string describe_evidence(const Protocol& protocol, ExprId id, Evaluator& evaluator,
                              const Valuation& values, llvm::ArrayRef<gt::Value> parts);

}  // namespace gtc

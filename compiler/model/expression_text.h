// Conditions, assignments and values in the language's own notation.
#pragma once

#include <set>
#include <string>

#include "compiler/model/evaluate.h"

namespace gtc {

/// It reads back as the same expression.
std::string to_text(const Protocol& protocol, ExprId id);

/// "x = x + 1, y = 0"
std::string to_text(const Protocol& protocol, const Assignments& assignments);

/// "where amount > high do high = amount", without a part that it lacks.
std::string to_text(const Protocol& protocol, ActionId id);

/// "amount = 3, high = 5": the values of some variables and parts. Cut short if long.
std::string describe_values(const Protocol& protocol, const std::set<ExprId>& leaves,
                            llvm::ArrayRef<gt::Value> variables,
                            llvm::ArrayRef<gt::Value> parts = {});

/// The same for all the inputs, or for all the variables but those of a `let`.
std::string describe_inputs(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables);
std::string describe_variables(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables);

}  // namespace gtc

// Prints conditions, assignments and values in the notation of .gt files.
#pragma once

#include <set>
#include <string>

#include "compiler/model/evaluate.h"

namespace gtc {

/// The binary operator that is written as `text`. There must be one.
Op infix_op(std::string_view text);

/// The expression as text that parses to the same expression.
std::string to_text(const Protocol& protocol, ExprId id);

/// "x = x + 1, y = 0"
std::string to_text(const Protocol& protocol, const Assignments& assignments);

/// "where amount > high do high = amount". An empty `where` or `do` is left out.
std::string to_text(const Protocol& protocol, ActionId id);

/// "amount = 3, high = 5": the values of the variables and event parts in `leaves`. Long lists and
/// long strings are abridged.
std::string describe_values(const Protocol& protocol, const std::set<ExprId>& leaves,
                            llvm::ArrayRef<gt::Value> variables,
                            llvm::ArrayRef<gt::Value> parts = {});

/// Like `describe_values`, for all the inputs.
std::string describe_inputs(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables);
/// Like `describe_values`, for all the variables except those that a `let` declares.
std::string describe_variables(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables);

}  // namespace gtc

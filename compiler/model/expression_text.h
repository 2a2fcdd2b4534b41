// Prints conditions, effects and values in the notation of .gt files.
#pragma once

#include <set>
#include <string>

#include "compiler/model/evaluate.h"

namespace gtc {

/// The binary operator that is written as `text`. There must be one.
Op infix_op(std::string_view text);

/// The expression as a user would write it. What a spec cannot say, because only gtc makes it, is
/// written as a function call.
std::string to_text(const Protocol& protocol, ExprId id);
/// "a and b", with the conjuncts in this order.
std::string conjunction_text(const Protocol& protocol, llvm::ArrayRef<ExprId> conjuncts);
/// "(sender, task)", or just "task" for one value.
std::string tuple_text(const Protocol& protocol, llvm::ArrayRef<ExprId> values);
/// "(t, l) in held": the head of a quantifier or a `for`.
std::string visit_text(const Protocol& protocol, BinderId binder, ExprId collection);
/// "days * 1d", for a float of seconds.
std::string duration_text(const Protocol& protocol, ExprId seconds);

/// "x = x + 1, y = 0"
std::string to_text(const Protocol& protocol, const Assignments& assignments);

/// "open += id, pop_first(owed)"
std::string to_text(const Protocol& protocol, const Updates& updates);

/// "where amount > high do high = amount". An empty `where` or `do` is left out, and so are
/// the tests that the lowering of keys adds.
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

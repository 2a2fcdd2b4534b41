// Explains in words why an action cannot be taken with given values.
#pragma once

#include <optional>
#include <string>

#include "compiler/model/evaluate.h"

namespace gtc {

/// The part of an action that fails.
struct UnmetCondition {
  /// The first conjunct that is false or overflows, or else the first assigned value that
  /// overflows.
  ExprId culprit;
  bool is_out_of_range;
  /// The expression as text: "`amount > high`".
  std::string text;
  /// The values that it reads, if any: "amount = 3, high = 5".
  std::string values;

  /// Returns a phrase such as "needs `amount > high`, but amount = 3, high = 5".
  std::string describe() const;
};

/// Evaluates `action` on the `variables` and the event's `parts`, and returns the first part that
/// fails. Returns nothing if the action succeeds. Without `parts`, it also returns nothing on
/// coming to an expression that reads the event.
std::optional<UnmetCondition> find_unmet_condition(const Protocol& protocol, ActionId action,
                                                   const Valuation& variables,
                                                   llvm::ArrayRef<gt::Value> parts = {});

}  // namespace gtc

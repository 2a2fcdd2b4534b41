// Why an action is not done with given values, in words.
#pragma once

#include <optional>
#include <string>

#include "compiler/model/evaluate.h"

namespace gtc {

struct UnmetCondition {
  /// The first conjunct that does not hold, or the first conjunct or value that is out of range.
  ExprId culprit;
  bool is_out_of_range;
  /// "`amount > high`", and "amount = 3, high = 5" or nothing.
  std::string text;
  std::string values;

  /// "needs `amount > high`, but amount = 3, high = 5"
  std::string describe() const;
};

/// Nothing if the action is done, or if only the event can tell and there are no `parts`.
std::optional<UnmetCondition> find_unmet_condition(const Protocol& protocol, ActionId action,
                                                   llvm::ArrayRef<gt::Value> variables,
                                                   llvm::ArrayRef<gt::Value> parts = {});

}  // namespace gtc

// What the rest of a protocol can do to the variables and collections while one branch waits.
//
// It can do anything to a collection, and to most variables. But a flag that is only ever set to
// constants keeps its value or takes one of those, and a counter that only rises never comes back.
#pragma once

#include <map>
#include <utility>

#include "compiler/instance/instance.h"

namespace gtc {

class LaterValues {
 public:
  explicit LaterValues(FiniteInstance& instance) : instance_(instance) {}

  /// A condition on the present variables. If it fails, `condition` holds for no later event as
  /// long as `copy` takes no step. Throws Undecided.
  ExprId may_come_to_hold(ExprId condition, CopyId copy);

 private:
  bool can_change(VariableId variable, CopyId copy) const;
  ExprId relation(VariableId variable, ExprId later);

  FiniteInstance& instance_;
  std::map<std::pair<ExprId, CopyId>, ExprId> answers_;
};

}  // namespace gtc

// What restricts messages from outside the type: constraints, timeouts and deadlines.
#pragma once

#include <vector>

#include "compiler/frontend/gt/scope.h"

namespace gtc::gt_frontend {

class RuleReader {
 public:
  RuleReader(Context& context, Numbers& numbers, Scope& scope, Protocol& protocol)
      : context_(context), numbers_(numbers), scope_(scope), protocol_(protocol) {}

  /// A family as the subject gives each member the constraint.
  void read(const tree::Constraint& constraint);

  /// Fills in a timer that has been added. Every timeout's message must have its `timer` by then.
  void read(TimerId id, const tree::Timer& timer);

 private:
  Condition condition(const tree::Condition& written);

  Context& context_;
  Numbers& numbers_;
  Scope& scope_;
  Protocol& protocol_;
};

}  // namespace gtc::gt_frontend

// Reads the rules that restrict messages from outside the type: constraints, timeouts and
// deadlines.
#pragma once

#include <vector>

#include "compiler/frontend/gt/scope.h"

namespace gtc::gt_frontend {

/// Adds constraints to the protocol, and fills in its timers.
class RuleReader {
 public:
  RuleReader(Context& context, Numbers& numbers, Scope& scope, Protocol& protocol)
      : context_(context), numbers_(numbers), scope_(scope), protocol_(protocol) {}

  /// If the subject is a family, each member gets a copy of the constraint.
  void read(const tree::Constraint& constraint);

  /// Fills in a timer that is already in the protocol. By then, the message of every timeout must
  /// have its `timer` set.
  void read(TimerId id, const tree::Timer& timer);

 private:
  Condition condition(const tree::Condition& written);

  Context& context_;
  Numbers& numbers_;
  Scope& scope_;
  Protocol& protocol_;
};

}  // namespace gtc::gt_frontend

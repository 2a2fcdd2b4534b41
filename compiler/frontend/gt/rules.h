// Reads the rules that restrict messages from outside the type: constraints, timeouts and
// deadlines.
#pragma once

#include "compiler/frontend/gt/reader.h"

namespace gtc::gt_frontend {

/// Adds constraints to the protocol, and fills in its timers.
class RuleReader : Reader {
 public:
  explicit RuleReader(const Reader& base) : Reader(base) {}

  /// If the subject is a family, each member gets a copy of the constraint.
  void read(const tree::Constraint& constraint);

  /// Fills in a timer that is already in the protocol. By then, the message of every timeout must
  /// have its `timer` set.
  void read(TimerId id, const tree::Timer& timer);

 private:
  Condition condition(const tree::Condition& written);
};

}  // namespace gtc::gt_frontend

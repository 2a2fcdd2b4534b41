// Reads the rules that restrict messages from outside the type: constraints, timeouts and
// deadlines.
#pragma once

#include "compiler/frontend/gt/data/formulas.h"

namespace gtc::gt_frontend {

/// Adds constraints to the protocol, and fills in its timers.
class RuleReader : Reader {
 public:
  RuleReader(const Reader& base, FormulaReader& formulas) : Reader(base), formulas_(formulas) {}

  /// If the subject is a family, each member gets a copy of the constraint.
  void read(const tree::Constraint& constraint);

  /// Fills in a timer that is already in the protocol. By then, the message of every timeout must
  /// have its `timer` set.
  void read(TimerId id, const tree::Timer& timer);

  /// Reads the timer's duration if it is not a constant. It may read the keys of a timeout, so
  /// those must be assigned first.
  void read_computed_duration(TimerId id, const tree::Timer& timer);

 private:
  Condition condition(const tree::Condition& written);
  bool is_computed(const Timer& made, const tree::Timer& timer) const;

  FormulaReader& formulas_;
};

}  // namespace gtc::gt_frontend

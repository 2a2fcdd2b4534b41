// Asks the solver for the values of an event, in a state that has collections.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "compiler/solver/solver.h"

namespace gtc::monitor {

// Note [Filling in the rows]
//
// The solver knows only scalars. But in a simulation the state is known, and only the event is not.
// So each collection is written out: `x in s` becomes `x == 1 or x == 2`, `m[k]` a choice among the
// map's values, and a quantifier a disjunction or a sum. An array that the event carries becomes an
// unknown length and a few unknown items.
//
// Only so many rows are written out, and arrays have only so many items. If that has left anything
// out, finding no solution proves nothing, and a solution must be tried before it is trusted.
//
// The formula is made in a pool of its own, which is replaced now and then, since each state gives
// other expressions and a pool never shrinks.

class RowSolver {
 public:
  struct Answer {
    /// A value for each EventPart.
    std::optional<Literals> parts = {};
    /// Whether there are no parts because the search gave up, and not because none exist.
    bool gave_up = false;
  };

  RowSolver(const Protocol& protocol, Budget budget);
  ~RowSolver();

  /// Looks for an event that meets `condition`. The `fixed` parts keep the values that they have in
  /// `parts`, and so do those on which the condition does not depend.
  Answer solve(ExprId condition, const Valuation& values, const Literals& parts,
               const std::set<PartId>& fixed);

 private:
  struct Scratch;

  Answer solve_with(std::size_t max_items, ExprId condition, const Valuation& values,
                    const Literals& parts, const std::set<PartId>& fixed);

  const Protocol& protocol_;
  Budget budget_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace gtc::monitor

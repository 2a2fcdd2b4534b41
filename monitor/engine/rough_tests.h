// Estimates which messages may come next, in a time that does not grow with the collections. A test
// that would visit many rows is not run, and the caller says what it counts as.
#pragma once

#include <vector>

#include "monitor/engine/program.h"

namespace gtc::monitor {

enum class CostlyTests : bool { fail, hold };

/// Whether some event may meet the condition. `evaluator` reads `values`.
bool may_hold(const Expressions& expressions, const Valuation& values, Evaluator& evaluator,
              ExprId condition, CostlyTests costly);

/// The sorted messages that some alternative allows. These are too few if costly tests fail, and
/// too many if they hold.
std::vector<MessageId> roughly_allowed(const MonitorProgram& program,
                                       const gt::detail::Alternatives& states, CostlyTests costly);

}  // namespace gtc::monitor

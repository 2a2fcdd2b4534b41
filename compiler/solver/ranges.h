// Decides, without Z3, formulas that only compare values with constants. Most conditions in specs
// are of that kind, and a spec with hundreds of them would spend its whole budget on Z3's overhead.
#pragma once

#include "compiler/automata/difference.h"
#include "compiler/model/expressions.h"

namespace gtc {

/// Whether some values make `formula` true. The answer is known if each conjunct compares just one
/// leaf with literals, or if the conjuncts that do so contradict each other.
Answer is_satisfiable_by_ranges(const Expressions& expressions, ExprId formula);

}  // namespace gtc

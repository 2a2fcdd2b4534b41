// The last guard on a counterexample that an instance gave: it must hold up in the engine that
// monitors run. An instance can differ from that engine where the solver's exact numbers do, and
// where a loop visits strings in their order.
#pragma once

#include "compiler/checks/fault.h"

namespace gtc {

/// Whether the lazy engine accepts the fault's events, and ends in a state that agrees with the
/// error. The counterexample is over `lowered`, which was made from `source`. Throws TooLarge.
bool holds_up(const Fault& fault, const Protocol& source, const Protocol& lowered,
              const Alphabet& alphabet, const Budget& budget);

}  // namespace gtc

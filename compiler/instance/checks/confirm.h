// The last guard on a counterexample that an instance gave: it must replay in the engine that
// monitors run. An instance can differ from that engine where the solver's exact numbers do, and
// where a loop visits strings in their order.
#pragma once

#include "compiler/checks/fault.h"

namespace gtc {

/// The same run, with its values in the places that `to` has for them.
Counterexample translated_run(const Counterexample& run, const Protocol& from, const Protocol& to);

/// Whether the lazy engine accepts the fault's events, and ends in a state that agrees with the
/// error. The counterexample is over `lowered`, which was made from `source`. Throws TooLarge.
bool replays_in_monitor(const Fault& fault, const Protocol& source, const Protocol& lowered,
                        const Alphabet& alphabet, const Budget& budget);

}  // namespace gtc

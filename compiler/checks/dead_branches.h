// The warning `dead` for a protocol with data: messages and guards that no run can take.
#pragma once

#include "compiler/automata/explore.h"
#include "compiler/data/reachability.h"

namespace gtc {

/// Reports each such message or guard. `explored` has the states of the protocol's system, each
/// state of `merged` is a set of those, and `reachability` is for the graph of `merged`. If it
/// throws Undecided, the warnings found until then have been reported.
void warn_of_dead_branches(Conditions& conditions, const Exploration& explored,
                           const Exploration& merged, Reachability& reachability,
                           Diagnostics& diagnostics);

}  // namespace gtc

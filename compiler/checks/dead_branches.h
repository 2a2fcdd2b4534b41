// The messages and guards of a protocol with data whose conditions never hold: `dead`.
#pragma once

#include "compiler/automata/explore.h"
#include "compiler/data/reachability.h"

namespace gtc {

/// `explored` has the system's own states. `reachability` is on the graph of `merged`, each of
/// whose states is a set of those. Throws Undecided, having reported what it found until then.
void warn_of_dead_branches(Conditions& conditions, const Exploration& explored,
                           const Exploration& merged, Reachability& reachability,
                           Diagnostics& diagnostics);

}  // namespace gtc

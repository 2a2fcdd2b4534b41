// What is legal but likely a mistake: `unused` definitions, `dead` messages and a `bypass`.
// And what nobody knows to be either: `unchecked`.
#pragma once

#include "compiler/automata/explore.h"
#include "compiler/automata/packed_system.h"

namespace gtc {

void warn_of_unused_definitions(const Protocol& protocol, Diagnostics& diagnostics);

/// Of each message that `main` reaches and that fires in no reachable state.
void warn_of_dead_messages(const PackedSystem& system, const Exploration& explored,
                           Diagnostics& diagnostics);

/// Of each message that is next but locked in some state, while another takes one of its events.
void warn_of_bypasses(const PackedSystem& system, const Exploration& explored, const Budget& budget,
                      Diagnostics& diagnostics);

/// Of each check on the states that was not finished, for `reason`, and whose fault is not allowed
/// and could be there.
void warn_of_unchecked(const Protocol& protocol, const Alphabet& alphabet, std::string_view reason,
                       Diagnostics& diagnostics);

}  // namespace gtc

// What is legal but likely a mistake: `unused` definitions, `dead` messages and a `bypass`.
// And what nobody knows to be either: `unchecked`.
#pragma once

#include <map>
#include <set>

#include "compiler/automata/explore.h"
#include "compiler/branches/packed_system.h"

namespace gtc {

void warn_of_unused_definitions(const Protocol& protocol, Diagnostics& diagnostics);

/// The messages that `main` reaches and that fire in no reachable state. Each has a state in which
/// it is next, or no words if none is known.
using DeadMessages = std::map<MessageId, std::vector<Word>>;

DeadMessages find_dead_messages(const PackedSystem& system, const Exploration& explored);
void warn_of_dead_messages(const PackedSystem& system, const DeadMessages& dead,
                           Diagnostics& diagnostics);

/// Of each message that is next but locked in some state, while another takes one of its events.
/// With data, `overlap(symbol, locked, open)` says whether one event can meet both their
/// conditions.
using OffersOverlap = llvm::function_ref<bool(SymbolId, const Offer&, const Offer&)>;
void warn_of_bypasses(const PackedSystem& system, const Exploration& explored, const Budget& budget,
                      Diagnostics& diagnostics, OffersOverlap overlap = nullptr);

/// The checks that look at states, but for those whose fault is allowed or could not be there.
std::set<Code> checks_on_states(const Protocol& protocol, const Alphabet& alphabet,
                                const Diagnostics& diagnostics);

void warn_of_unchecked(const Protocol& protocol, const std::set<Code>& checks,
                       std::string_view reason, Diagnostics& diagnostics);

}  // namespace gtc

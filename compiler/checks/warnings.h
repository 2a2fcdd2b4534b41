// The warnings about a global type. `unused`, `dead` and `bypass` are for what is legal but
// probably a mistake, and `unchecked` is for a check that could not be finished.
#pragma once

#include <map>
#include <set>

#include "compiler/automata/explore.h"
#include "compiler/branches/packed_system.h"

namespace gtc {

/// Warns (`unused`) of each definition that neither `main` nor an assertion reaches, unless it is
/// optional.
void warn_of_unused_definitions(const Protocol& protocol, Diagnostics& diagnostics);

/// The messages that `main` reaches but that fire in no reachable state. Each is mapped to a state
/// that offers it, from which the warning explains the lock, or to an empty vector if none is
/// known.
using DeadMessages = std::map<MessageId, std::vector<Word>>;

/// Finds the dead messages of a protocol without data. `explored` must have all its states.
DeadMessages find_dead_messages(const PackedSystem& system, const Exploration& explored);
void warn_of_dead_messages(const PackedSystem& system, const DeadMessages& dead,
                           Diagnostics& diagnostics);

/// For a protocol with data, says whether one event of a symbol can meet the conditions of both a
/// locked offer and an open one.
using OffersOverlap = llvm::function_ref<bool(SymbolId, const Offer&, const Offer&)>;
/// Warns (`bypass`) of each message that is next but locked in some state, while another message
/// takes one of its events, so that the lock has no effect on that event.
void warn_of_bypasses(const PackedSystem& system, const Exploration& explored, const Budget& budget,
                      Diagnostics& diagnostics, OffersOverlap overlap = nullptr);

/// Returns the checks that need the protocol's states. It leaves out those whose fault the spec
/// allows, and those that the protocol cannot fail because it lacks the constructs.
std::set<Code> checks_on_states(const Protocol& protocol, const Alphabet& alphabet,
                                const Diagnostics& diagnostics);

/// Warns (`unchecked`) that each of `checks` was not finished, for the given reason.
void warn_of_unchecked(const Protocol& protocol, const std::set<Code>& checks,
                       std::string_view reason, Diagnostics& diagnostics);

}  // namespace gtc

// Which events a role takes part in.
#pragma once

#include "compiler/dfa/dfa.h"
#include "compiler/model/route.h"

namespace gtc {

/// The symbols that are on some edge.
IdVector<SymbolId, bool> symbols_in_use(const Dfa& spec);

/// The symbols whose events the role sends or receives. A timeout is not among them. Throws Failure
/// if the spec does not tell for a symbol that it uses.
IdVector<SymbolId, bool> symbols_seen_by(const Dfa& spec, RoleId role);

/// Throws the Failure for a symbol whose events do not go from one role to others.
[[noreturn]] void refuse_route(const Dfa& spec, SymbolId symbol);

/// Whether all the events that arm or meet the timer are `seen`, as far as they are `in_use`.
bool sees_events_of(const Dfa& spec, const Timer& timer, const IdVector<SymbolId, bool>& in_use,
                    const IdVector<SymbolId, bool>& seen);

}  // namespace gtc

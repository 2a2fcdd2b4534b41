// A protocol as earlier releases read it, when timers ignored the `where` of the messages that arm
// them. States and checkpoints saved by those releases refer to the numbers of that automaton.
#pragma once

#include <memory>
#include <optional>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// The Dfa in which every event of a symbol arms the symbol's timeouts. `invariants` are those of
/// the present Dfa. Returns null if no `where` arms a timeout, so that nothing would differ, or if
/// the earlier releases could not have built a Dfa.
std::shared_ptr<const Dfa> dfa_ignoring_timer_conditions(const Protocol& protocol,
                                                         ExprId invariants = ExprId::yes,
                                                         const Budget& budget = {});

/// For each state of the `earlier` automaton, a state that the same events lead to in the `present`
/// one. If there are several, it is the one in which most timeouts are armed.
IdVector<StateId, std::optional<StateId>> match_states(const Dfa& earlier, const Dfa& present);

}  // namespace gtc

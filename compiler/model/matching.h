// Queries about the `where` conditions of messages, which symbols do not capture. An event matches
// a message if its symbol is one of the message's, and it meets the `where` with the variables as
// they are before the event.
#pragma once

#include <string>
#include <vector>

#include "compiler/model/alphabet.h"

namespace gtc {

/// The `where` of a declared message, or `yes` if it has none. The `where` of an inline message is
/// in its Term instead.
ExprId where_of(const Protocol& protocol, MessageId message);
bool has_where(const Protocol& protocol, MessageId message);

/// The `where` of each message that is both in `symbol` and in `messages`, which must be sorted.
llvm::SmallVector<ExprId, 1> wheres_of(const Protocol& protocol, const Symbol& symbol,
                                       const std::vector<MessageId>& messages);

/// Whether a message that arms or answers the timer has a `where`.
bool has_conditions(const Protocol& protocol, const Timer& timer);
bool timers_have_conditions(const Protocol& protocol);

/// Whether `given` implies `condition`, and whether it implies its negation. Both compare the
/// conjuncts syntactically, with no solver, so `false` only means "not known".
bool surely_implies(Expressions& expressions, ExprId given, ExprId condition);
bool surely_excludes(Expressions& expressions, ExprId given, ExprId condition);

/// Whether the symbol has several messages, of which at least one has a `where`. Its events then
/// need not all match the same messages, so reports name a message and not the symbol.
bool is_divided_by_where(const Protocol& protocol, const Symbol& symbol);

/// The name to show for a transition by `symbol` with `action`. That is the symbol's name, unless a
/// `where` divides the symbol. Then it is the name of the message among those `reached` that best
/// fits the action.
std::string name_of_transition(const Protocol& protocol, const Symbol& symbol, ActionId action,
                               const IdVector<MessageId, bool>& reached);

}  // namespace gtc

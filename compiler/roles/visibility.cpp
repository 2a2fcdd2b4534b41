#include "compiler/roles/visibility.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/support/text.h"

namespace gtc {

IdVector<SymbolId, bool> symbols_in_use(const Dfa& spec) {
  IdVector<SymbolId, bool> is_used(spec.alphabet().symbols.size());
  for (const StateId state : spec.automaton().states()) {
    for (const Edge edge : spec.automaton().edges(state))
      is_used[spec.labels()[edge.label].symbol] = true;
  }
  return is_used;
}

void refuse_route(const Dfa& spec, SymbolId symbol) {
  const Protocol& protocol = spec.protocol();
  const std::vector<MessageId>& messages = spec.alphabet().symbols[symbol].messages;
  const Route route = route_of(protocol, spec.alphabet().symbols[symbol]);
  const auto used = llvm::find_if(messages, [&](MessageId id) { return spec.is_used(id); });
  const Message& message = protocol.messages[used != messages.end() ? *used : messages.front()];
  if (route.is_whole()) {
    throw Failure(Code::unsupported,
                  concat("cannot project ", message.name, ", which its sender sends to itself"),
                  {{message.span}}, "a step within one role needs no message: leave it out");
  }
  const bool has_sender = route.from || role_key(message, EventPart::Kind::sender);
  const bool has_receiver = !route.to.empty() || role_key(message, EventPart::Kind::receiver);
  const char* lack = has_sender ? "no receiver" : "no sender";
  throw Failure(Code::unsupported,
                concat("cannot project ", message.name, ", which has ",
                       has_sender || has_receiver ? lack : "no sender and no receiver"),
                {{message.span}}, "give it both: `from ROLE to ROLE`");
}

IdVector<SymbolId, bool> symbols_seen_by(const Dfa& spec, RoleId role) {
  const Protocol& protocol = spec.protocol();
  const IdVector<SymbolId, bool> is_used = symbols_in_use(spec);
  IdVector<SymbolId, bool> is_seen;
  for (const SymbolId id : spec.alphabet().symbols.ids()) {
    const Symbol& symbol = spec.alphabet().symbols[id];
    const Route route = route_of(protocol, symbol);
    const bool is_timeout = timer_of(protocol, symbol).has_value();
    is_seen.add(!is_timeout && (route.involves(role) || has_two_parties(protocol)));
    if (is_timeout || !is_used[id]) continue;
    if ((route.from && route.reaches(*route.from)) ||
        (!is_seen[id] && !names_both_ends(protocol, symbol)))
      refuse_route(spec, id);
  }
  return is_seen;
}

bool sees_events_of(const Dfa& spec, const Timer& timer, const IdVector<SymbolId, bool>& in_use,
                    const IdVector<SymbolId, bool>& seen) {
  const auto are_seen = [&](const std::vector<MessageId>& messages) {
    return llvm::all_of(spec.alphabet().symbols_of_any(messages),
                        [&](SymbolId each) { return seen[each] || !in_use[each]; });
  };
  return are_seen(timer.starts) && are_seen(timer.answers);
}

}  // namespace gtc

#include "monitor/report/coverage.h"

namespace gtc::monitor {

MessageCoverage message_coverage(const LazyDfa& dfa) {
  const Protocol& protocol = dfa.compiled().protocol;
  IdVector<MessageId, bool> is_reached(protocol.messages.size());
  for (const gt::detail::LazyMove move : dfa.system().moves)
    is_reached[id_at<MessageId>(move.message)] = true;
  MessageCoverage found;
  for (const MessageId message : protocol.messages.ids()) {
    if (!is_reached[message]) continue;
    ++found.count;
    if (!dfa.coverage().messages[message]) found.unused.push_back(protocol.messages[message].name);
  }
  return found;
}

void for_each_unused_edge(const LazyDfa& dfa,
                          llvm::function_ref<void(StateId, SymbolId, StateId)> visit) {
  const Compiled& compiled = dfa.compiled();
  const Automaton& automaton = *compiled.automaton;
  for (const StateId state : automaton.states()) {
    for (const Edge& edge : automaton.edges(state)) {
      if (!dfa.coverage().edges[automaton.number_of(edge)])
        visit(state, compiled.dfa->labels()[edge.label].symbol, edge.target);
    }
  }
}

}  // namespace gtc::monitor

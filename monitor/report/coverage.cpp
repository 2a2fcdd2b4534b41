#include "monitor/report/coverage.h"

namespace gtc::monitor {

MessageCoverage message_coverage(const Checker& checker) {
  const Protocol& protocol = checker.compiled().protocol;
  IdVector<MessageId, bool> is_reached(protocol.messages.size());
  for (const gt::detail::LazyMove move : checker.system().moves)
    is_reached[id_at<MessageId>(move.message)] = true;
  MessageCoverage found;
  for (const MessageId message : protocol.messages.ids()) {
    if (!is_reached[message]) continue;
    ++found.count;
    if (!checker.coverage().messages[message])
      found.unused.push_back(protocol.messages[message].name);
  }
  return found;
}

void for_each_unused_edge(const Checker& checker,
                          llvm::function_ref<void(StateId, SymbolId, StateId)> visit) {
  const Compiled& compiled = checker.compiled();
  const Automaton& automaton = compiled.automaton.value();
  for (const StateId state : automaton.states()) {
    for (const Edge& edge : automaton.edges(state)) {
      if (!checker.coverage().edges[automaton.number_of(edge)])
        visit(state, compiled.system->labels()[edge.label].symbol, edge.target);
    }
  }
}

}  // namespace gtc::monitor

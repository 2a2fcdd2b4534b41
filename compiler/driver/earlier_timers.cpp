#include "compiler/driver/earlier_timers.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>
#include <vector>

#include "compiler/automata/predecessors.h"
#include "compiler/driver/check.h"
#include "compiler/model/matching.h"

namespace gtc {
namespace {

bool is_conditional_timeout(const Protocol& protocol, const Timer& timer) {
  return timer.timeout && has_conditions(protocol, timer);
}

/// For each state, the number of conditional timeouts that are armed there. A timeout counts as
/// armed if it can fire before any event that would arm it.
IdVector<StateId, std::size_t> count_armed(const Dfa& dfa) {
  const Protocol& protocol = dfa.protocol();
  Expressions& expressions = protocol.expressions;
  const Automaton& graph = dfa.automaton();
  const Labels& labels = dfa.labels();
  IdVector<StateId, std::size_t> counts(graph.state_count());
  for (const Timer& timer : protocol.timers) {
    if (!is_conditional_timeout(protocol, timer)) continue;
    IdVector<LabelId, bool> arms;
    for (const Label label : labels) {
      const ExprId given = expressions.condition(label.action);
      arms.add(
          llvm::any_of(wheres_of(protocol, dfa.alphabet().symbols[label.symbol], timer.starts),
                       [&](ExprId where) { return surely_implies(expressions, given, where); }));
    }
    const auto fires = [&](Edge edge) {
      return labels[edge.label].symbol == dfa.alphabet().own_symbol[*timer.timeout];
    };
    const IdVector<StateId, bool> is_armed =
        Predecessors(graph, [&](Edge edge) {
          return !arms[edge.label];
        }).leading_to([&](StateId state) { return llvm::any_of(graph.edges(state), fires); });
    for (const StateId state : graph.states()) counts[state] += is_armed[state] ? 1U : 0U;
  }
  return counts;
}

}  // namespace

std::shared_ptr<const Dfa> dfa_ignoring_timer_conditions(const Protocol& protocol,
                                                         ExprId invariants, const Budget& budget) {
  if (llvm::none_of(protocol.timers,
                    [&](const Timer& timer) { return is_conditional_timeout(protocol, timer); }))
    return nullptr;
  const auto earlier = std::make_shared<Protocol>(protocol);
  // Each term has a copy of its message's action, so this takes it from the timers alone.
  for (Message& message : earlier->messages) message.action = ActionId::none;

  // The automaton depends on the invariants, if they were proved, and on none of these checks.
  Diagnostics ignored;
  for (const Code code : {Code::nondeterministic, Code::deadlock, Code::stuck, Code::dead,
                          Code::bypass, Code::assertion})
    ignored.allow(code);
  if (invariants == ExprId::yes) ignored.allow(Code::invariant);
  return driver::check({driver::GlobalType{earlier}}, budget, ignored).dfa;
}

IdVector<StateId, std::optional<StateId>> match_states(const Dfa& earlier, const Dfa& present) {
  // The earlier protocol is a copy, so it has the present expressions under the same ids.
  Expressions& expressions = earlier.protocol().expressions;
  const auto is_part_of = [&](Edge now, Edge then) {
    const Label narrow = present.labels()[now.label];
    const Label wide = earlier.labels()[then.label];
    return narrow.symbol == wide.symbol &&
           surely_implies(expressions, expressions.condition(narrow.action),
                          expressions.condition(wide.action));
  };
  const IdVector<StateId, std::size_t> armed = count_armed(present);
  IdVector<StateId, std::optional<StateId>> matches(earlier.automaton().state_count());
  std::vector work{std::pair(Automaton::initial, Automaton::initial)};
  for (std::set seen{work.front()}; !work.empty();) {
    const auto [old_state, state] = work.back();
    work.pop_back();
    if (!matches[old_state] || armed[*matches[old_state]] < armed[state])
      matches[old_state] = state;
    for (const Edge now : present.automaton().edges(state)) {
      for (const Edge then : earlier.automaton().edges(old_state)) {
        if (is_part_of(now, then) && seen.emplace(then.target, now.target).second)
          work.emplace_back(then.target, now.target);
      }
    }
  }
  return matches;
}

}  // namespace gtc

#include "compiler/checks/observer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/automata/explore.h"

namespace gtc {

Occurrences occurrences_of(const PackedSystem& system, const std::vector<MessageId>& messages) {
  Expressions& expressions = system.protocol().expressions;
  Occurrences found;
  for (const MessageId message : messages) {
    const ExprId where = expressions.condition(system.protocol().messages[message].action);
    for (const SymbolId symbol : system.alphabet().symbols_of[message])
      found[index(symbol)] = expressions.any({found.lookup(index(symbol)), where});
  }
  return found;
}

Observer Observer::awaiting(const Occurrences& awaited, Occurrences before, Occurrences after) {
  Observer made{
      {{.forbidden = std::move(before)}, {.forbidden = std::move(after), .ending = ExprId::yes}}};
  std::vector<Move>& moves = made.states.front().moves;
  for (const auto& [symbol, condition] : awaited)
    moves.push_back({id_at<SymbolId>(symbol), condition, id_at<StateId>(1)});
  std::ranges::sort(moves, {}, &Move::symbol);
  return made;
}

Observer Observer::matching(PackedSystem& pattern, const Budget& budget) {
  const Automaton graph = explore(pattern, budget).graph;
  Observer made;
  for (const StateId state : graph.states()) {
    State& own = made.states.emplace_back();
    own.ending = pattern.ending(graph.finality(state));
    for (const Edge edge : graph.edges(state)) {
      const auto [symbol, action] = pattern.labels()[edge.label];
      own.moves.push_back({symbol, pattern.protocol().expressions.condition(action), edge.target});
    }
    std::ranges::stable_sort(own.moves, {}, &Move::symbol);
  }
  return made;
}

GuardId ObservedSystem::expand(Words state, Successors& out) {
  Expressions& expressions = system_.protocol().expressions;
  const StateId own = state_of_graph(state);
  const auto observer_state = id_at<StateId>(state.front() >> 32U);
  const auto& [moves, forbidden, ending] = observer_.states[index(observer_state)];
  for (const Edge edge : graph_.edges(own)) {
    const SymbolId symbol = system_.labels()[edge.label].symbol;
    const auto entry = forbidden.find(index(symbol));
    add(edge, entry == forbidden.end() ? ExprId::yes : expressions.negation(entry->second),
        observer_state, out);
    for (const Observer::Move& move :
         std::ranges::equal_range(moves, symbol, {}, &Observer::Move::symbol))
      add(edge, move.condition, move.target, out);
  }
  const ExprId goal = ending == ExprId::no ? ExprId::no : goal_(own);
  return goal == ExprId::no ? GuardId::never : system_.finality_of(expressions.all({ending, goal}));
}

void ObservedSystem::add(Edge edge, ExprId condition, StateId observer_state, Successors& out) {
  if (condition == ExprId::no) return;
  LabelId label = edge.label;
  if (condition != ExprId::yes) {
    Expressions& expressions = system_.protocol().expressions;
    const auto [symbol, action] = system_.labels()[label];
    const Label narrowed{symbol, expressions.then(expressions.action(condition), action)};
    if (can_hold_ && !can_hold_(narrowed)) return;
    label = system_.label_of(narrowed);
    original_labels_.emplace(label, edge.label);
  }
  const std::array target{(Word{index(observer_state)} << 32U) | index(edge.target)};
  out.add(label, std::span(target));
}

LabelId ObservedSystem::original_label(LabelId label) const {
  const auto found = original_labels_.find(label);
  return found == original_labels_.end() ? label : found->second;
}

}  // namespace gtc

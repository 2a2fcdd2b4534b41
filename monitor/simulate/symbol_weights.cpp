#include "monitor/simulate/symbol_weights.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/data/keyed_branches.h"

namespace gtc::monitor {

SymbolWeights::SymbolWeights(const MonitorProgram& program, std::size_t length)
    : program_(program),
      length_(length),
      effects_(program.alphabet().symbols.size()),
      can_shrink_(protocol_.expressions.collection_count()) {
  const auto note = [&](MessageId message, Effect effect) {
    for (const SymbolId symbol : program.alphabet().symbols_of[message])
      effects_[symbol] = std::max(effects_[symbol], effect);
  };
  for (const Term& term : protocol_.terms) {
    if (term.kind == Term::Kind::message) note(term.message, effect_of(term));
  }
  if (!protocol_.lowering) return;
  for (const LoweredEach& each : protocol_.lowering->eaches) {
    for (const BranchState& state : each.states) {
      for (const BranchState::Transition& step : state.transitions)
        note(step.message, &state == each.states.data() ? Effect::grows : Effect::shrinks);
    }
  }
}

SymbolWeights::Effect SymbolWeights::effect_of(const Term& term) {
  const Expressions& expressions = protocol_.expressions;
  const Action& action = expressions[term.action];
  const auto waits = [&](ExprId test) { return expressions[test].op == Op::is_next; };
  bool leaves = llvm::any_of(expressions.conjuncts(action.guard), waits);
  bool adds = false;
  bool removes = false;
  for (const Update& update : action.updates) {
    if (!expressions.collection_of(update.collection).is_declared()) {
      leaves |= update.kind == Update::Kind::clear &&
                each_of_map(protocol_, expressions.collection_id(update.collection)) != nullptr;
    } else if (update.kind == Update::Kind::add) {
      adds = true;
    } else if (update.kind != Update::Kind::loop) {
      removes = can_shrink_[expressions.collection_id(update.collection)] = true;
    }
  }
  if (removes || adds) return removes ? Effect::shrinks : Effect::grows;
  return leaves ? Effect::leaves_each : Effect::none;
}

std::size_t SymbolWeights::in_flight(const Valuation& values) const {
  std::size_t count = 0;
  for (const CollectionId id : can_shrink_.ids())
    count += can_shrink_[id] ? values.collections[index(id)].size() : 0;
  if (!protocol_.lowering) return count;
  for (const LoweredEach& each : protocol_.lowering->eaches) {
    const GrowingRows& rows = values.collections[index(each.map)];
    for_each_within(Reach::bounded, rows, [&](Row row) {
      count += each.states[rows[row][each.state_column].word].ending != ExprId::yes ? 1U : 0U;
    });
  }
  return count;
}

std::vector<std::size_t> SymbolWeights::in(const State& state,
                                           const std::vector<SymbolId>& symbols) const {
  constexpr std::size_t handful = 4;
  constexpr std::size_t plain = 1 << 16;
  const std::size_t load = in_flight(program_.values_in(state->alternatives.front()));
  // In the order of Effect.
  const std::array weights{plain, std::clamp<std::size_t>(2 * plain / (length_ + 1), 1, plain),
                           plain * std::max<std::size_t>(1, load / 2),
                           plain * (load < handful ? 3 : 1)};
  std::vector<std::size_t> found;
  found.reserve(symbols.size());
  for (const SymbolId symbol : symbols)
    found.push_back(weights.at(static_cast<std::size_t>(effects_[symbol])));
  return found;
}

}  // namespace gtc::monitor

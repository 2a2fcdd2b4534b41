#include "compiler/compare/joint_data.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/model/lowering.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Whether each edge for the symbol has the conjuncts of `condition` among its own.
bool is_always_met(const Dfa& spec, SymbolId symbol, ExprId condition) {
  Expressions& expressions = spec.protocol().expressions;
  const auto lacks_it = [&](Edge edge) {
    const Label label = spec.labels()[edge.label];
    if (label.symbol != symbol) return false;
    const ExprId own = expressions.condition(label.action);
    return expressions.all({own, condition}) != own;
  };
  return condition == ExprId::yes || !spec.automaton().states().any([&](StateId state) {
    return llvm::any_of(spec.automaton().edges(state), lacks_it);
  });
}

}  // namespace

JointData::JointData(const Pairing& pairing, Sharing sharing)
    : pairing_(pairing), protocol_(pairing.joint().protocol()) {
  for (const std::size_t side : {0U, 1U}) {
    copiers_.emplace_back(
        pairing.spec(side).protocol().expressions, expressions(), [this, side](const Expr& leaf) {
          return leaf.op == Op::variable ? variables_.at(side)[id_at<VariableId>(leaf.number)]
                                         : collections_.at(side)[id_at<CollectionId>(leaf.number)];
        });
    add_collections(side);
  }
  add_variables(sharing);
  for (const std::size_t side : {0U, 1U}) {
    for (const Timer& timer : pairing.spec(side).protocol().timers)
      timers_.at(side).add(terms_of(side, timer));
    // Examples must know of all that is read before it is made.
    if (!pairing.spec(side).has_data()) continue;
    for (const StateId state : pairing.spec(side).automaton().states()) moves(side, state);
  }
}

void JointData::add_collections(std::size_t side) {
  const Expressions& from = pairing_.spec(side).protocol().expressions;
  const auto key_of = [](const Collection& each) {
    return std::tie(each.name, each.kind, each.columns, each.key_columns, each.part,
                    each.sparse_columns, each.is_ordered);
  };
  for (const CollectionId id : from.collections()) {
    Collection made = from[id];
    if (made.part)
      made.part = id_at<PartId>(expressions()[expressions().part(from[*made.part])].number);
    const auto first = llvm::find_if(collections_[0], [&](ExprId leaf) {
      return !is_shared(leaf) && key_of(expressions().collection_of(leaf)) == key_of(made);
    });
    const bool has_twin = side == 1 && first != collections_[0].end();
    if (has_twin) shared_.insert(*first);
    collections_.at(side).add(
        has_twin ? *first : expressions().collection(expressions().add(std::move(made))));
  }
}

void JointData::add_variables(Sharing sharing) {
  const auto& firsts = pairing_.spec(0).protocol().variables;
  const auto& seconds = pairing_.spec(1).protocol().variables;
  // Inputs come first, since the first values of the others may read them.
  for (const std::size_t side : {0U, 1U})
    variables_.at(side) = IdVector<VariableId, ExprId>((side == 0 ? firsts : seconds).size());
  const auto add = [&](Variable variable) {
    variable.initial.reset();
    return protocol_.expression_of(protocol_.variables.add(std::move(variable)));
  };
  for (const VariableId id : firsts.ids()) variables_[0][id] = add(firsts[id]);
  for (const bool is_input : {true, false}) {
    for (const VariableId id : seconds.ids()) {
      const Variable& own = seconds[id];
      if (own.initial.has_value() == is_input) continue;
      const std::optional<ExprId> partner = partner_of(own, sharing);
      if (partner) shared_.insert(*partner);
      variables_[1][id] = partner ? *partner : add(own);
    }
  }
}

/// The variable of the first spec that stands for one of the second too, if there is one.
std::optional<ExprId> JointData::partner_of(const Variable& second, Sharing sharing) {
  if (second.initial && sharing == Sharing::inputs) return std::nullopt;
  const auto& firsts = pairing_.spec(0).protocol().variables;
  for (const VariableId id : firsts.ids()) {
    const Variable& first = firsts[id];
    if (first.name == second.name && first.type == second.type &&
        first.initial.has_value() == second.initial.has_value() && !is_shared(variables_[0][id]) &&
        (!first.initial || copy(0, *first.initial) == copy(1, *second.initial)))
      return variables_[0][id];
  }
  return std::nullopt;
}

void JointData::note_read(SymbolId symbol, ExprId condition, const Assignments& assignments) {
  const ActionId action = expressions().action(condition, assignments);
  if (action == ActionId::none || !noted_.emplace(symbol, action).second) return;
  protocol_.terms.add({.kind = Term::Kind::message,
                       .span = {},
                       .message = pairing_.joint().alphabet().symbols[symbol].messages.front(),
                       .action = action});
}

JointData::TimerTerms JointData::terms_of(std::size_t side, const Timer& timer) {
  const Dfa& spec = pairing_.spec(side);
  const Protocol& protocol = spec.protocol();
  const auto triggers = [&](const std::vector<MessageId>& messages) {
    Triggers found;
    for (const SymbolId symbol : spec.alphabet().symbols_of_any(messages)) {
      ExprId where =
          protocol.expressions.any(wheres_of(protocol, spec.alphabet().symbols[symbol], messages));
      if (is_always_met(spec, symbol, where)) where = ExprId::yes;
      for (const SymbolId joint : pairing_.joint().parts(side, symbol))
        note_read(joint, found[joint] = copiers_.at(side).copy(where, symbol));
    }
    return found;
  };
  TimerTerms terms{
      triggers(timer.starts), triggers(timer.answers),
      texts_of(timer.keys, [&](KeyId key) { return protocol.keys[key].name; }),
      timer.computed_duration
          ? copy(side, *timer.computed_duration)
          : expressions().literal(std::chrono::duration<double>(timer.duration).count())};
  for (const auto& [symbol, where] : terms.starts)
    note_read(symbol,
              expressions().make(Op::greater, {terms.duration, expressions().literal(0.0)}));
  return terms;
}

const JointData::Moves& JointData::moves(std::size_t side, StateId state) {
  const auto [entry, is_new] = moves_.at(side).try_emplace(state);
  if (!is_new) return entry->second;
  const Dfa& spec = pairing_.spec(side);
  ExpressionCopier& copier = copiers_.at(side);
  for (const Edge edge : spec.automaton().edges(state)) {
    const auto [symbol, id] = spec.labels()[edge.label];
    const Action& action = spec.protocol().expressions[id];
    const Move move{edge, copier.copy(spec.protocol().expressions.condition(id), symbol),
                    copier.copy(action.assignments, symbol), copier.copy(action.updates, symbol)};
    for (const SymbolId joint : pairing_.joint().parts(side, symbol)) {
      entry->second[joint].push_back(move);
      note_read(joint, move.condition, move.assignments);
    }
  }
  return entry->second;
}

ExprId JointData::ending(std::size_t side, StateId state) {
  const Dfa& spec = pairing_.spec(side);
  return copy(side, spec.ending(spec.automaton().finality(state)));
}

ExprId JointData::first_values(std::size_t side) {
  return copy(side, initial_values(pairing_.spec(side).protocol()));
}

ExprId JointData::assumptions(std::size_t side) {
  const Protocol& protocol = pairing_.spec(side).protocol();
  return copy(side, all_of(protocol, protocol.assumptions));
}

bool JointData::are_timers_covered() const {
  const Dfa& own = pairing_.spec(pairing_.own);
  const Dfa& other = pairing_.spec(pairing_.other);
  const auto seconds = [&](ExprId duration) {
    return std::get_if<double>(&protocol_.expressions[duration].literal);
  };
  const auto is_covered = [&](TimerId id) {
    const Timer& wanted = other.protocol().timers[id];
    if (!wanted.timeout && !pairing_.must_meet(wanted)) return true;
    const TimerTerms& theirs = timer(pairing_.other, id);
    std::optional<TimerId> paired;
    if (wanted.timeout) {
      const SymbolId joint =
          pairing_.joint()
              .parts(pairing_.other, other.alphabet().own_symbol[*wanted.timeout].value())
              .front();
      const std::optional<SymbolId> symbol = pairing_.joint().own(pairing_.own, joint);
      if (!symbol) return true;
      paired = timer_of(own.protocol(), own.alphabet().symbols[*symbol]);
    }
    return own.protocol().timers.ids().any([&](TimerId each) {
      const TimerTerms& ours = timer(pairing_.own, each);
      if (paired ? each != *paired : own.protocol().timers[each].timeout.has_value()) return false;
      const bool is_shorter = !paired && seconds(ours.duration) != nullptr &&
                              seconds(theirs.duration) != nullptr &&
                              *seconds(ours.duration) < *seconds(theirs.duration);
      return std::tie(ours.starts, ours.answers, ours.keys) ==
                 std::tie(theirs.starts, theirs.answers, theirs.keys) &&
             (ours.duration == theirs.duration || is_shorter);
    });
  };
  return !other.protocol().timers.ids().any([&](TimerId id) { return !is_covered(id); });
}

}  // namespace gtc

#include "compiler/compare/pairing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/model/expression_text.h"
#include "compiler/model/lowering.h"
#include "compiler/model/notation.h"
#include "compiler/model/route.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Whether the viewing role can send the events of a joint symbol, and whether it can receive them.
std::array<bool, 2> directions_of(const Dfa& view, std::size_t side, const JointAlphabet& joint,
                                  const Examples& examples, SymbolId symbol) {
  const std::optional<SymbolId> own = joint.own(side, symbol);
  if (!own) return {false, false};
  const Protocol& protocol = view.protocol();
  if (!has_two_parties(protocol) || !examples.has(symbol))
    return {view.direction(*own) != "?", view.direction(*own) != "!"};
  // The messages may leave an end open, but each event goes from one role to the other.
  const auto can_send = [&](std::size_t sender) {
    Example event = examples.event(symbol);
    event.from = protocol.roles[id_at<RoleId>(sender)].name;
    event.to = {protocol.roles[id_at<RoleId>(1 - sender)].name};
    return gt::detail::classify(joint.alphabet().classifier(), ExampleView(event).event()) ==
           index(symbol);
  };
  const std::size_t role = index(view.role().value());
  return {can_send(role), can_send(1 - role)};
}

}  // namespace

Pairing::Pairing(std::array<const Dfa*, 2> specs, const JointAlphabet& joint, std::size_t own_side,
                 bool keeps_role)
    : own(own_side), other(1 - own_side), specs_(specs), joint_(joint), keeps_role_(keeps_role) {
  if (!keeps_role) return;
  const Examples examples(joint.protocol(), joint.alphabet());
  for (const SymbolId symbol : joint.alphabet().symbols.ids()) {
    is_chosen_.add({directions_of(spec(0), 0, joint, examples, symbol)[0],
                    directions_of(spec(1), 1, joint, examples, symbol)[1]});
  }
}

bool Pairing::chooses_some(std::size_t side, SymbolId symbol) const {
  return llvm::any_of(joint_.parts(side, symbol),
                      [&](SymbolId each) { return chooses(side, each); });
}

bool Pairing::must_meet(const Timer& deadline) const {
  // An answer that is `own`'s to choose is one that `other` waits for.
  const auto is_awaited = [&](SymbolId answer) {
    return spec(other).direction(answer) != (own == 0 ? "?" : "!");
  };
  return !keeps_role_ ||
         llvm::any_of(spec(other).alphabet().symbols_of_any(deadline.answers), is_awaited);
}

ExprId Pairing::ending_differs(Expressions& expressions, std::array<ExprId, 2> can_end,
                               std::array<ExprId, 2> can_choose) const {
  const ExprId other_needs_more = expressions.negation(can_end.at(other));
  if (!keeps_role_) return expressions.all({can_end.at(own), other_needs_more});
  // One side may fall silent, while the other can neither end nor move by itself.
  const ExprId may_fall_silent =
      own == 0 ? expressions.any({can_end[0], expressions.negation(can_choose[0])}) : can_end[1];
  return expressions.all(
      {may_fall_silent, other_needs_more, expressions.negation(can_choose.at(other))});
}

std::string message_with_label(const Dfa& spec, StateId state, std::string_view label) {
  const Protocol& protocol = source_of(spec.protocol());
  for (const Edge edge : spec.automaton().edges(state)) {
    for (const MessageId id : spec.alphabet().symbols[spec.labels()[edge.label].symbol].messages) {
      if (!spec.is_used(id) || !has_label(protocol.messages[id], label)) continue;
      // An inline message has its condition in the type.
      const ActionId action = spec.labels()[edge.label].action;
      const bool adds_action = protocol.messages[id].action == ActionId::none &&
                               action != ActionId::none && !spec.protocol().lowering;
      return describe_message(protocol, id) +
             (adds_action ? " " + shortened(to_text(protocol, action), 100) : "");
    }
  }
  return "";
}

ExtraTrace Pairing::describe(const PairedRun& run) const {
  using Kind = ExtraTrace::Kind;
  const std::size_t side = run.kind == Kind::waiting ? other : own;
  const Dfa& shown = spec(side);
  const Dfa& opposite = spec(1 - side);
  ExtraTrace extra{run.kind};
  const bool shows_values =
      llvm::any_of(specs_, [](const Dfa* each) { return monitor_reads_values(each->protocol()); });
  for (const auto& [event, label, seconds] : run.steps) {
    extra.trace.push_back(shown.name_of(shown.labels()[label]));
    if (shows_values || seconds)
      extra.run.push_back(to_text(event) + (seconds ? concat(" at ", to_text(*seconds), "s") : ""));
  }
  extra.inputs = llvm::join(
      texts_of(run.inputs,
               [](const auto& each) { return concat(each.first, " = ", to_text(each.second)); }),
      ", ");
  for (const Edge edge : opposite.automaton().edges(run.other_state)) {
    std::string name = opposite.name_of(opposite.labels()[edge.label]);
    if (!llvm::is_contained(extra.instead, name)) extra.instead.push_back(std::move(name));
  }
  if (run.kind == Kind::delay) {
    const Protocol& protocol = source_of(opposite.protocol());
    extra.place = protocol.timers[run.missed].span;
    extra.event = to_text(protocol, protocol.timers[run.missed]);
  } else if (run.kind == Kind::event || run.kind == Kind::waiting) {
    const Protocol& protocol = source_of(shown.protocol());
    const PairedRun::Step& last = run.steps.back();
    const Symbol& symbol = shown.alphabet().symbols[shown.labels()[last.label].symbol];
    const std::optional<TimerId> timer = timer_of(protocol, symbol);
    const auto named = llvm::find_if(symbol.messages, [&](MessageId id) {
      return protocol.messages[id].name == extra.trace.back();
    });
    extra.place =
        protocol.messages[named != symbol.messages.end() ? *named : symbol.messages.front()].span;
    extra.event =
        timer ? "a timeout of " + to_text(protocol, protocol.timers[*timer]) : to_text(last.event);
    extra.is_timeout = timer.has_value();
    if (!timer) extra.near_miss = message_with_label(opposite, run.other_state, last.event.label);
    if (extra.event == extra.trace.back()) extra.event.clear();
  }
  return extra;
}

}  // namespace gtc

#include "compiler/driver/view.h"

#include <algorithm>
#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/roles/deployment.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// One that has no other symbol. Where messages overlap, that is a new one.
MessageId message_for(Compiled& compiled, SymbolId symbol) {
  Alphabet& alphabet = compiled.alphabet;
  std::vector<MessageId>& messages = alphabet.symbols[symbol].messages;
  const MessageId narrowest = *std::ranges::min_element(
      messages, {}, [&](MessageId id) { return alphabet.symbols_of[id].size(); });
  if (alphabet.symbols_of[narrowest].size() == 1) return narrowest;
  Message made = compiled.protocol.messages[narrowest];
  made.name = alphabet.symbols[symbol].name;
  alphabet.symbols_of.add({symbol});
  alphabet.own_symbol.add(symbol);
  return messages.emplace_back(compiled.protocol.messages.add(std::move(made)));
}

/// A message that no event matches. A minimal automaton needs it at most once.
MessageId dead_end(Compiled& compiled, Span span) {
  compiled.alphabet.symbols_of.add({});
  compiled.alphabet.own_symbol.add(std::nullopt);
  return compiled.protocol.messages.add({"(nothing more)", span});
}

void write_automaton_as_type(Compiled& compiled) {
  using Kind = Term::Kind;
  Protocol& protocol = compiled.protocol;
  const Automaton& automaton = compiled.automaton.value();
  const Span span = protocol.terms[protocol.main].span;
  protocol.terms = {};
  protocol.definitions = {};
  protocol.constraints = {};
  protocol.assertions = {};
  const auto call = [&](StateId state) {
    return protocol.terms.add(
        {.kind = Kind::reference, .span = span, .definition = id_at<DefinitionId>(index(state))});
  };
  for (const StateId state : automaton.states()) {
    Term choice{Kind::choice, span};
    for (const auto [label, target] : automaton.edges(state)) {
      const TermId event = protocol.terms.add(
          {.kind = Kind::message,
           .span = span,
           .message = message_for(compiled, compiled.system->labels()[label].symbol)});
      choice.operands.push_back(protocol.terms.add({Kind::sequence, span, {event, call(target)}}));
    }
    if (automaton.is_final(state)) choice.operands.push_back(protocol.terms.add({Kind::end, span}));
    if (choice.operands.empty())
      choice.operands.push_back(protocol.terms.add(
          {.kind = Kind::message, .span = span, .message = dead_end(compiled, span)}));
    const TermId body = choice.operands.size() == 1 ? choice.operands.front()
                                                    : protocol.terms.add(std::move(choice));
    protocol.definitions.add({concat("State", index(state)), span, body, true});
  }
  protocol.main = call(Automaton::initial);
}

}  // namespace

void take_view(Compiled& compiled, std::string_view role, const Budget& budget) {
  const RoleId id = role_named(compiled.protocol, role);
  check_projectable(compiled.checked());
  WorkBudget work(budget);
  compiled.automaton = minimize(
      project(*compiled.automaton, routes_of(compiled.protocol, compiled.alphabet), id, work)
          .graph);
  compiled.role = id;
}

std::unique_ptr<Compiled> with_lazy_tables(std::unique_ptr<Compiled> view, const Budget& budget) {
  auto made = std::make_unique<Compiled>(Compiled{
      view->protocol, view->alphabet, std::move(view->system), std::move(view->automaton)});
  made->role = view->role;
  made->is_tabulated = view->is_tabulated;
  made->source = std::move(view);
  write_automaton_as_type(*made);
  made->lazy = std::make_unique<LazySystem>(made->protocol, made->alphabet, budget);
  return made;
}

}  // namespace gtc

#include "monitor/engine/compiled.h"

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// A Dfa written as a type, with a definition for each state.
struct DfaAsType {
  Protocol protocol;
  Alphabet alphabet;
  std::optional<LazySystem> lazy = {};
};

/// One that has no other symbol. Where messages overlap, that is a new one.
MessageId message_for(DfaAsType& compiled, SymbolId symbol) {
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
MessageId dead_end(DfaAsType& compiled, Span span) {
  compiled.alphabet.symbols_of.add({});
  compiled.alphabet.own_symbol.add(std::nullopt);
  return compiled.protocol.messages.add({"(nothing more)", span});
}

void write_automaton_as_type(const Dfa& dfa, DfaAsType& compiled) {
  using Kind = Term::Kind;
  Protocol& protocol = compiled.protocol;
  const Automaton& automaton = dfa.automaton();
  const Span span = dfa.span();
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
      const TermId event =
          protocol.terms.add({.kind = Kind::message,
                              .span = span,
                              .message = message_for(compiled, dfa.labels()[label].symbol)});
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

std::unique_ptr<Compiled> compile(const driver::Spec& spec, std::string_view role,
                                  bool wants_automaton, const Budget& budget,
                                  Diagnostics& diagnostics) {
  if (const auto* type = spec.as<driver::GlobalType>(); type != nullptr && role.empty()) {
    const std::shared_ptr<const driver::LazyType> lazy =
        build_lazy_type(*type, budget, diagnostics);
    if (!lazy) return nullptr;
    return std::make_unique<Compiled>(Compiled{
        lazy->vocabulary.protocol(), lazy->vocabulary.alphabet(), &lazy->system, lazy,
        wants_automaton ? dfa_if_small(*lazy, budget, diagnostics) : nullptr, wants_automaton});
  }
  driver::CheckResult result = check(spec, budget, diagnostics);
  add_dfa(result, role, budget, diagnostics);
  if (diagnostics.stopped()) return nullptr;
  const auto made =
      std::make_shared<DfaAsType>(DfaAsType{result.dfa->protocol(), result.dfa->alphabet()});
  write_automaton_as_type(*result.dfa, *made);
  return std::make_unique<Compiled>(
      Compiled{made->protocol, made->alphabet,
               &made->lazy.emplace(made->protocol, made->alphabet, budget), made, result.dfa});
}

}  // namespace gtc::monitor

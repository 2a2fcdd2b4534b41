#include "backends/export.h"

#include <llvm/Support/JSON.h>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"

namespace gtc {
namespace {

/// Writes the variables, conditions and actions, in the notation of .gt files. `final_conditions`
/// is parallel to `finals`, and `actions` to `transitions`.
void write_data(llvm::json::OStream& json, const Dfa& dfa) {
  const Automaton& automaton = dfa.automaton();
  const Protocol& protocol = dfa.protocol();
  json.attributeArray("variables", [&] {
    for (const Variable& variable : protocol.variables) {
      json.object([&] {
        json.attribute("name", variable.name);
        json.attribute("type", llvm::StringRef(name(variable.type)));
        json.attribute("initial", variable.initial
                                      ? llvm::json::Value(to_text(protocol, *variable.initial))
                                      : nullptr);
      });
    }
  });
  json.attributeArray("final_conditions", [&] {
    for (const StateId state : automaton.states()) {
      if (automaton.is_final(state))
        json.value(to_text(protocol, dfa.ending(automaton.finality(state))));
    }
  });
  json.attributeArray("actions", [&] {
    for (const StateId state : automaton.states()) {
      for (const Edge edge : automaton.edges(state))
        json.value(to_text(protocol, dfa.labels()[edge.label].action));
    }
  });
}

void write_symbol(llvm::json::OStream& json, const Dfa& dfa, SymbolId id) {
  const Symbol& symbol = dfa.alphabet().symbols[id];
  json.attribute("name", symbol.name);
  json.attributeArray("messages", [&] {
    for (const MessageId message : symbol.messages)
      json.value(dfa.protocol().messages[message].name);
  });
  if (const std::string_view direction = dfa.direction(id); !direction.empty())
    json.attribute("direction", direction == "!" ? "send" : "receive");
}

}  // namespace

std::string to_json(const Dfa& dfa) {
  constexpr int format = 1;
  const Automaton& automaton = dfa.automaton();
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out);
  json.object([&] {
    json.attribute("format", format);
    json.attribute("protocol", dfa.protocol().name);
    if (dfa.role()) json.attribute("role", dfa.protocol().roles[*dfa.role()].name);
    json.attributeArray("symbols", [&] {
      for (const SymbolId symbol : dfa.alphabet().symbols.ids())
        json.object([&] { write_symbol(json, dfa, symbol); });
    });
    json.attribute("states", automaton.state_count());
    json.attribute("initial", index(Automaton::initial));
    json.attributeArray("finals", [&] {
      for (const StateId state : automaton.states()) {
        if (automaton.is_final(state)) json.value(index(state));
      }
    });
    json.attributeArray("transitions", [&] {
      for (const StateId state : automaton.states()) {
        for (const Edge edge : automaton.edges(state)) {
          json.array([&] {
            json.value(index(state));
            json.value(index(dfa.labels()[edge.label].symbol));
            json.value(index(edge.target));
          });
        }
      }
    });
    if (dfa.has_data()) write_data(json, dfa);
  });
  out << '\n';
  return text;
}

}  // namespace gtc

#include "backends/json.h"

#include <llvm/Support/JSON.h>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"

namespace gtc {
namespace {

/// Writes the variables, conditions and actions, in the notation of .gt files. `final_conditions`
/// is parallel to `finals`, and `actions` to `transitions`.
void write_data(llvm::json::OStream& json, const PackedSystem& system, const Automaton& automaton) {
  const Protocol& protocol = system.protocol();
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
        json.value(to_text(protocol, system.ending(automaton.finality(state))));
    }
  });
  json.attributeArray("actions", [&] {
    for (const StateId state : automaton.states()) {
      for (const Edge edge : automaton.edges(state))
        json.value(to_text(protocol, system.labels()[edge.label].action));
    }
  });
}

void write_symbol(llvm::json::OStream& json, const Compiled& compiled, SymbolId id) {
  const Symbol& symbol = compiled.alphabet.symbols[id];
  json.attribute("name", symbol.name);
  json.attributeArray("messages", [&] {
    for (const MessageId message : symbol.messages)
      json.value(compiled.protocol.messages[message].name);
  });
  if (const std::string_view direction = compiled.direction(id); !direction.empty())
    json.attribute("direction", direction == "!" ? "send" : "receive");
}

}  // namespace

std::string to_json(const Compiled& compiled, const Automaton& automaton) {
  constexpr int format = 1;
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out);
  json.object([&] {
    json.attribute("format", format);
    json.attribute("protocol", compiled.protocol.name);
    if (compiled.role) json.attribute("role", compiled.protocol.roles[*compiled.role].name);
    json.attributeArray("symbols", [&] {
      for (const SymbolId symbol : compiled.alphabet.symbols.ids())
        json.object([&] { write_symbol(json, compiled, symbol); });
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
            json.value(index(compiled.system->labels()[edge.label].symbol));
            json.value(index(edge.target));
          });
        }
      }
    });
    if (compiled.system->has_data()) write_data(json, *compiled.system, automaton);
  });
  out << '\n';
  return text;
}

}  // namespace gtc

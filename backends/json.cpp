#include "backends/json.h"

#include <llvm/Support/JSON.h>

namespace gtc {

std::string to_json(const Compiled& compiled, const Automaton& automaton) {
  constexpr int format = 1;
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out);
  json.object([&] {
    json.attribute("format", format);
    json.attribute("protocol", compiled.protocol.name);
    json.attributeArray("symbols", [&] {
      for (const Symbol& symbol : compiled.alphabet.symbols) {
        json.object([&] {
          json.attribute("name", symbol.name);
          json.attributeArray("messages", [&] {
            for (const MessageId id : symbol.messages)
              json.value(compiled.protocol.messages[id].name);
          });
        });
      }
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
  });
  out << '\n';
  return text;
}

}  // namespace gtc

#include "backends/export.h"
#include "backends/json_monitor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <array>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

constexpr int automaton_format = 1;

void write_variables(llvm::json::OStream& json, const Protocol& protocol) {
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
}

/// Writes the conditions and actions, in the notation of .gt files. `final_conditions` is parallel
/// to `finals`, and `actions` to `transitions`.
void write_actions(llvm::json::OStream& json, const Dfa& dfa) {
  const Automaton& automaton = dfa.automaton();
  const Protocol& protocol = dfa.protocol();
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

void write_graph(llvm::json::OStream& json, const Dfa& dfa,
                 llvm::function_ref<std::size_t(SymbolId)> number_of) {
  const Automaton& automaton = dfa.automaton();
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
          json.value(number_of(dfa.labels()[edge.label].symbol));
          json.value(index(edge.target));
        });
      }
    }
  });
}

void write_automaton(llvm::json::OStream& json, const Dfa& dfa) {
  json.attribute("format", automaton_format);
  json.attribute("protocol", dfa.protocol().name);
  if (dfa.role()) json.attribute("role", dfa.protocol().roles[*dfa.role()].name);
  json.attributeArray("symbols", [&] {
    for (const SymbolId symbol : dfa.alphabet().symbols.ids())
      json.object([&] { write_symbol(json, dfa, symbol); });
  });
  write_graph(json, dfa, [](SymbolId symbol) { return index(symbol); });
  if (dfa.has_data() && dfa.protocol().expressions.collection_count() == 0) {
    write_variables(json, dfa.protocol());
    write_actions(json, dfa);
  }
  write_messages(json, dfa.protocol());
  write_monitor(json, dfa);
}

/// The symbols of the `each` follow the spec's own, in the order of the levels.
void write_level(llvm::json::OStream& json, const Outline& outline, const Outline::Level& level) {
  write_graph(json, *level.graph, [&](SymbolId symbol) -> std::size_t {
    const std::optional<std::size_t> box = outline.box_of(level, symbol);
    return box ? outline.symbol_count + *box - 1 : index(symbol);
  });
  write_actions(json, *level.graph);
}

void write_box_symbols(llvm::json::OStream& json, const Outline& outline) {
  for (std::size_t box = 1; box < outline.levels.size(); ++box) {
    json.object([&] {
      json.attribute("name", outline.levels[box].title);
      json.attribute("messages", texts_of(outline.levels[box].messages, [&](MessageId id) {
                       return outline.source->messages[id].name;
                     }));
      json.attribute("each", box - 1);
    });
  }
}

/// "set<(string, int)>"
std::string collection_type(const Collection& collection) {
  const auto tuple = [](llvm::ArrayRef<FieldType> types) {
    const std::string text =
        llvm::join(texts_of(types, [](FieldType type) { return name(type); }), ", ");
    return types.size() == 1 ? text : concat("(", text, ")");
  };
  const llvm::ArrayRef<FieldType> columns = collection.columns;
  if (collection.kind != Collection::Kind::map)
    return concat(collection.kind == Collection::Kind::set ? "set<" : "list<", tuple(columns), ">");
  return concat("map<", tuple(columns.take_front(collection.key_columns)), ", ",
                tuple(columns.drop_front(collection.key_columns)), ">");
}

void write_keys_and_collections(llvm::json::OStream& json, const Protocol& protocol) {
  constexpr std::array key_types{"int", "string", "role", "int or string"};
  json.attributeArray("keys", [&] {
    for (const Key& key : protocol.keys) {
      json.object([&] {
        json.attribute("name", key.name);
        json.attribute("type", key_types.at(static_cast<std::size_t>(key.type)));
      });
    }
  });
  json.attributeArray("collections", [&] {
    for (const CollectionId id : protocol.expressions.collections()) {
      const Collection& collection = protocol.expressions[id];
      if (!collection.is_declared()) continue;
      json.object([&] {
        json.attribute("name", collection.name);
        json.attribute("type", collection_type(collection));
      });
    }
  });
}

}  // namespace

std::string to_json(const Outline& outline, const Dfa& lowered) {
  const Protocol& protocol = *outline.source;
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out);
  json.object([&] {
    json.attribute("format", automaton_format);
    json.attribute("protocol", protocol.name);
    json.attributeArray("symbols", [&] {
      for (const SymbolId symbol : IdRange<SymbolId>(outline.symbol_count))
        json.object([&] { write_symbol(json, *outline.levels.front().graph, symbol); });
      write_box_symbols(json, outline);
    });
    write_level(json, outline, outline.levels.front());
    write_variables(json, protocol);
    write_keys_and_collections(json, protocol);
    json.attributeArray("each", [&] {
      for (const Outline::Level& level : llvm::drop_begin(outline.levels)) {
        json.object([&] {
          json.attribute("name", level.title);
          json.attribute("keys",
                         texts_of(level.keys, [&](KeyId id) { return protocol.keys[id].name; }));
          write_level(json, outline, level);
        });
      }
    });
    json.attribute("rules", outline.rules);
    write_messages(json, protocol);
    json.attributeObject("lowered", [&] { write_automaton(json, lowered); });
  });
  out << '\n';
  return text;
}

std::string to_json(const Dfa& dfa) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream json(out);
  json.object([&] { write_automaton(json, dfa); });
  out << '\n';
  return text;
}

}  // namespace gtc

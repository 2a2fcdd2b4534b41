#include "backends/json_monitor.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <array>

#include "compiler/branches/timer_system.h"
#include "compiler/model/actions/time_comparison.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using Json = llvm::json::Value;
using JsonArray = llvm::json::Array;
using JsonObject = llvm::json::Object;

constexpr int monitor_format = 1;

/// The names of the enumerators are part of the format.
template <class Enum, std::size_t count>
const char* name_among(const std::array<const char*, count>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

const char* kind_name(Collection::Kind kind) {
  return name_among(std::array{"set", "map", "list"}, kind);
}
const char* kind_name(EventPart::Kind kind) {
  return name_among(std::array{"field", "sender", "receiver", "has_field", "has_integer", "items",
                               "receivers", "symbol", "clock"},
                    kind);
}
const char* op_name(Op op) {
  constexpr std::array names{
      "literal",  "variable",    "earlier",  "part",       "add",        "subtract", "multiply",
      "divide",   "remainder",   "to_float", "is_whole",   "equal",      "unequal",  "less",
      "at_least", "greater",     "at_most",  "not",        "all",        "any",      "choose",
      "mask",     "starts_with", "now",      "collection", "element",    "size",     "contains",
      "entry",    "first",       "last",     "same",       "exists",     "count",    "lookup",
      "ticks",    "position",    "duration", "is_next",    "is_unlocked"};
  static_assert(names.size() == static_cast<std::size_t>(Op::is_unlocked) + 1);
  return name_among(names, op);
}

Json type_name(FieldType type) { return std::string(name(type)); }

template <class Items, class JsonOf>
JsonArray array_of(const Items& items, JsonOf json_of_item) {
  JsonArray all;
  for (const auto& item : items) all.emplace_back(json_of_item(item));
  return all;
}

Json field_pattern(const FieldPattern& field) {
  const auto accepted = [](const FieldPattern::Accepted& each) {
    const auto* literal = std::get_if<Literal>(&each);
    return literal != nullptr ? JsonObject{{"value", json_of(*literal)}}
                              : JsonObject{{"type", type_name(type_of(each))}};
  };
  return JsonObject{{"name", field.name},
                    {"accepts", array_of(field.accepts, accepted)},
                    {"optional", field.is_optional},
                    {"array", field.array ? Json(kind_name(*field.array)) : nullptr}};
}

Json message_pattern(const Protocol& protocol, const Message& message) {
  const auto role = [&](RoleId id) { return protocol.roles[id].name; };
  const auto label = [](const LabelPattern& each) {
    return JsonObject{{each.is_prefix ? "prefix" : "value", each.text}};
  };
  const auto key = [&](const Mention& each) {
    return JsonObject{{"key", protocol.keys[each.key].name},
                      {"part", kind_name(each.place)},
                      {"field", each.field}};
  };
  return JsonObject{{"name", message.name},
                    {"timeout", message.timer.has_value()},
                    {"labels", array_of(message.labels, label)},
                    {"from", message.from ? Json(role(*message.from)) : nullptr},
                    {"to", array_of(message.to, role)},
                    {"performative", message.performative},
                    {"fields", array_of(message.fields, field_pattern)},
                    {"keys", array_of(message.mentions, key)},
                    {"except", array_of(message.except,
                                        [&](MessageId id) { return protocol.messages[id].name; })}};
}

Json classifier_of(const ClassifierTables& tables) {
  using gt::detail::Match;
  const Classifier classifier = tables.view();
  const auto node = [&](gt::detail::Decision next) -> Json {
    if (next == tables.symbol_count) return nullptr;
    if (next < tables.symbol_count) return JsonObject{{"symbol", next}};
    return JsonObject{{"test", next - tables.symbol_count - 1}};
  };
  const auto test_of = [&](const ClassifierTest& test) {
    const bool is_field = test.part == gt::detail::Part::field;
    const auto case_of = [&](const ClassifierCase& each) {
      const bool is_absent = each.type == gt::Value::Type::absent;
      const auto type = static_cast<FieldType>(is_absent ? 0 : static_cast<int>(each.type) - 1);
      Json wanted = nullptr;
      if (!is_absent) {
        wanted = each.match <= Match::prefix ? json_of(to_literal(value_of(classifier, each), type))
                                             : type_name(type);
      }
      return JsonObject{{name_among(std::array{"value", "prefix", "type", "items"}, each.match),
                         std::move(wanted)},
                        {"next", node(each.next)}};
    };
    JsonObject object{
        {"part",
         name_among(std::array{"label", "sender", "receiver", "performative", "field"}, test.part)},
        {"cases",
         array_of(llvm::ArrayRef(tables.cases).slice(test.first, test.end - test.first), case_of)},
        {"otherwise", node(test.otherwise)}};
    if (is_field) object["field"] = std::string(classifier.name(test.field));
    return object;
  };
  return JsonObject{{"root", node(tables.root)}, {"tests", array_of(tables.tests, test_of)}};
}

/// Writes trees and actions, and numbers the actions in the order of their first use.
class MonitorJson {
 public:
  MonitorJson(const Vocabulary& vocabulary, llvm::ArrayRef<ActionId> first_actions)
      : vocabulary_(vocabulary),
        protocol_(vocabulary.protocol()),
        expressions_(protocol_.expressions) {
    for (const ActionId id : first_actions) number(id);
  }

  /// `graph` is null, or has the vocabulary's labels.
  void write(llvm::json::OStream& json, const Automaton* graph) {
    json.attribute("format", monitor_format);
    json.attribute("classifier", classifier_of(vocabulary_.alphabet().tables));
    json.attribute("variables", array_of(protocol_.variables, [&](const Variable& each) {
                     return JsonObject{{"name", each.name},
                                       {"type", type_name(each.type)},
                                       {"local", each.is_local},
                                       {"initial", each.initial ? tree(*each.initial) : nullptr}};
                   }));
    json.attribute("assumes", tree(all_of(protocol_, protocol_.assumptions)));
    json.attribute("collections", array_of(expressions_.collections(), [&](CollectionId id) {
                     return collection(expressions_[id]);
                   }));
    if (graph != nullptr) write_graph_actions(json, *graph);
    write_timers(json);
    json.attribute("actions", array_of(llvm::make_first_range(numbers_),
                                       [&](ActionId id) { return action(expressions_[id]); }));
  }

 private:
  std::size_t number(ActionId id) { return numbers_.insert({id, numbers_.size()}).first->second; }

  /// Without data all are 0 and true, and a large automaton is spared the two long lists.
  void write_graph_actions(llvm::json::OStream& json, const Automaton& automaton) {
    if (!vocabulary_.has_data()) return;
    json.attributeArray("transition_actions", [&] {
      for (const StateId state : automaton.states()) {
        for (const Edge edge : automaton.edges(state))
          json.value(number(vocabulary_.labels()[edge.label].action));
      }
    });
    json.attributeArray("final_actions", [&] {
      for (const StateId state : automaton.states()) {
        if (automaton.is_final(state))
          json.value(number(expressions_.action(vocabulary_.ending(automaton.finality(state)))));
      }
    });
  }

  Json part(PartId id) const {
    const EventPart& read = expressions_[id];
    return JsonObject{{"kind", kind_name(read.kind)}, {"name", read.name}};
  }

  JsonArray trees(llvm::ArrayRef<ExprId> ids) const {
    return array_of(ids, [&](ExprId id) { return tree(id); });
  }

  Json tree(ExprId id) const {
    const Expr& node = expressions_[id];
    if (node.op == Op::is_next || node.op == Op::is_unlocked) return tree(node.operands.front());
    JsonObject object{{"op", op_name(node.op)}};
    if (node.op != Op::collection) object["type"] = type_name(node.type);
    if (!node.operands.empty()) object["operands"] = trees(node.operands);
    if (node.op == Op::literal) object["value"] = json_of(node.literal);
    if (node.op == Op::variable || node.op == Op::collection) object["number"] = node.number;
    if (node.op == Op::part) object["part"] = part(id_at<PartId>(node.number));
    if (is_comparison(node.op) && compared_now(expressions_, node) != nullptr)
      object["tolerant"] = true;
    if (node.op == Op::lookup) object["table"] = expressions_.table_of(node);
    if (llvm::is_contained({Op::element, Op::exists, Op::count}, node.op))
      object["binder"] = node.number;
    if (llvm::is_contained({Op::element, Op::entry, Op::first, Op::last}, node.op))
      object["column"] = node.column;
    return object;
  }

  Json collection(const Collection& each) const {
    return JsonObject{{"name", each.name},
                      {"kind", kind_name(each.kind)},
                      {"columns", array_of(each.columns, type_name)},
                      {"key_columns", each.key_columns},
                      {"sparse_columns", each.sparse_columns},
                      {"ordered", each.is_ordered},
                      {"part", each.part ? part(*each.part) : nullptr}};
  }

  JsonArray updates(llvm::ArrayRef<Update> all) const {
    JsonArray list;
    for (std::size_t i = 0; i < all.size(); i += 1 + all[i].body_size) {
      const Update& update = all[i];
      JsonObject object{
          {"kind", name_among(std::array{"add", "remove", "clear", "pop_first", "pop_last", "loop"},
                              update.kind)},
          {"collection", index(expressions_.collection_id(update.collection))},
          {"condition", tree(update.condition)},
          {"values", trees(update.values)}};
      if (update.kind == Update::Kind::loop) {
        object["binder"] = index(update.binder);
        object["body"] = updates(all.slice(i + 1, update.body_size));
      }
      list.emplace_back(std::move(object));
    }
    return list;
  }

  Json action(const Action& each) const {
    const auto assignment = [&](Assignment one) {
      return JsonObject{{"variable", index(one.variable)}, {"value", tree(one.value)}};
    };
    return JsonObject{{"condition", tree(expressions_.all({each.guard, each.where}))},
                      {"assignments", array_of(each.assignments, assignment)},
                      {"updates", updates(each.updates)}};
  }

  Json timer_rows(const LoweredTimer& rows) {
    const auto key = [&](const auto& pair) {
      return JsonObject{{"part", part(id_at<PartId>(expressions_[std::get<0>(pair)].number))},
                        {"value", tree(std::get<1>(pair))}};
    };
    const std::size_t expand = number(rows.expand);
    return JsonObject{{"first_due", tree(rows.first_due)},
                      {"first_keys", array_of(llvm::zip(rows.key_parts, rows.first_keys), key)},
                      {"expand", expand},
                      {"dismiss", number(rows.dismiss)}};
  }

  void write_timers(llvm::json::OStream& json) {
    const TimerSystem system(protocol_, vocabulary_.alphabet(), std::chrono::nanoseconds(1));
    json.attribute(
        "timers", array_of(protocol_.timers.ids(), [&](TimerId id) {
          const Timer& timer = protocol_.timers[id];
          const LoweredTimer* rows = lowered_timer(protocol_, id);
          const gt::detail::TimerRule rule = system.timers[index(id)];
          return JsonObject{
              {"text", to_text(protocol_, timer)},
              {"symbol", timer.timeout ? Json(rule.symbol) : nullptr},
              {"nanoseconds", timer.computed_duration ? nullptr : Json(rule.duration)},
              {"seconds", timer.computed_duration ? tree(*timer.computed_duration) : nullptr},
              {"keys", array_of(timer.keys, [&](KeyId key) { return protocol_.keys[key].name; })},
              {"rows", rows != nullptr ? timer_rows(*rows) : nullptr}};
        }));
    json.attributeArray("timer_effects", [&] {
      for (std::uint32_t symbol = 0; symbol + 1 < system.symbols.size(); ++symbol) {
        for (auto i = system.symbols[symbol].first_effect;
             i < system.symbols[symbol + 1].first_effect; ++i) {
          const std::size_t condition = number(system.conditions[i]);
          json.value(JsonObject{{"symbol", symbol},
                                {"timer", system.effects[i].timer},
                                {"arms", system.effects[i].arms},
                                {"condition", condition},
                                {"action", number(ActionId{system.actions[i]})}});
        }
      }
    });
  }

  const Vocabulary& vocabulary_;
  const Protocol& protocol_;
  Expressions& expressions_;
  llvm::MapVector<ActionId, std::size_t, std::map<ActionId, unsigned>> numbers_;
};

}  // namespace

llvm::json::Value json_of(const Literal& literal) {
  return std::visit([](const auto& value) { return Json(value); }, literal);
}

void write_messages(llvm::json::OStream& json, const Protocol& protocol) {
  json.attributeArray("messages", [&] {
    for (const Message& message : protocol.messages) json.value(message_pattern(protocol, message));
  });
}

void write_monitor(llvm::json::OStream& json, const Dfa& dfa) {
  json.attributeObject("monitor",
                       [&] { MonitorJson(dfa, ActionId::none).write(json, &dfa.automaton()); });
}

void write_monitor(llvm::json::OStream& json, const Vocabulary& vocabulary,
                   llvm::ArrayRef<ActionId> actions) {
  json.attributeObject("monitor", [&] { MonitorJson(vocabulary, actions).write(json, nullptr); });
}

}  // namespace gtc

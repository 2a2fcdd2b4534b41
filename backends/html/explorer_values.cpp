#include "backends/html/explorer_values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <array>
#include <map>
#include <set>
#include <utility>

#include "backends/json_monitor.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/pictures/clauses.h"
#include "compiler/pictures/event_forms.h"
#include "compiler/solver/solver.h"
#include "compiler/support/text.h"

namespace gtc::html {
namespace {

using llvm::json::Array;
using llvm::json::Object;

template <class Items, class Convert>
Array converted(const Items& items, Convert convert) {
  Array all;
  for (const auto& item : items) all.emplace_back(convert(item));
  return all;
}

template <class Ids>
Array indices_of(const Ids& ids) {
  return converted(ids, [](auto id) { return index(id); });
}

Object example_json(const Example& event) {
  Array fields = converted(
      event.fields, [](const auto& field) { return Array{field.first, json_of(field.second)}; });
  for (const auto& [name, items] : event.arrays)
    fields.emplace_back(Array{name, converted(items, json_of)});
  return Object{{"label", event.label},
                {"from", event.from},
                {"to", event.to},
                {"performative", event.performative},
                {"fields", std::move(fields)}};
}

Object blank_json(const Blank& blank) {
  static const std::map<EventPart::Kind, const char*> parts{
      {EventPart::Kind::field, "field"},
      {EventPart::Kind::sender, "sender"},
      {EventPart::Kind::receiver, "receiver"},
      {EventPart::Kind::receivers, "receivers"}};
  return Object{
      {"name", blank.name},
      {"part", parts.at(blank.part)},
      {"field", blank.field},
      {"types", converted(blank.types, [](FieldType type) { return std::string(name(type)); })},
      {"listed", converted(blank.listed, json_of)},
      {"array", blank.is_array},
      {"optional", blank.is_optional}};
}

Array clause_json(const Clause& clause) {
  constexpr std::array kinds{"written", "next", "unlocked", "ended"};
  return Array{kinds.at(static_cast<std::size_t>(clause.kind)), clause.text};
}

/// A value for each variable, such that the inputs meet the assumptions. If the solver finds none,
/// there are no values, and the reader is asked for some.
Literals suggested_start(const Protocol& protocol, const Budget& budget) try {
  if (protocol.assumptions.empty()) return {};
  const std::optional<Solution> found = Solver(protocol, budget).solve(start_condition(protocol));
  return found ? found->variables : Literals();
} catch (const Undecided&) {
  return {};
}

class ValueWriter {
 public:
  ValueWriter(const ValuePage& page, PageNumbers& numbers)
      : page_(page),
        vocabulary_(page.vocabulary),
        protocol_(vocabulary_.protocol()),
        numbers_(numbers),
        examples_(protocol_, vocabulary_.alphabet()) {
    actions_.insert(ActionId::none);
  }

  /// Each list comes after those that number its items.
  void write(llvm::json::OStream& json) {
    const Protocol& source = source_of(protocol_);
    json.attribute("variable_count", source.variables.size());
    json.attribute("collection_count", source.expressions.collection_count());
    json.attribute("timed", is_timed(protocol_));
    json.attribute("start", converted(suggested_start(protocol_, page_.budget), json_of));
    json.attribute("assumes", test_number(all_of(protocol_, protocol_.assumptions)));
    json.attribute("runs", converted(page_.diagnostics,
                                     [&](const Diagnostic& each) { return run_json(each); }));
    json.attributeArray("states", [&] {
      for (const StateId node : page_.tables.nodes.ids()) json.value(state_json(node));
    });
    json.attributeArray("eaches", [&] {
      if (!protocol_.lowering) return;
      for (const EachId id : protocol_.lowering->eaches.ids()) json.value(each_json(id));
    });
    json.attribute("events",
                   converted(numbers_.events, [&](LabelId id) { return event_json(id); }));
    json.attribute("forms", converted(forms_, [&](const Form& form) { return form_json(form); }));
    json.attribute("clauses", converted(actions_, [&](ActionId id) {
                     return converted(clauses_of(protocol_, id), clause_json);
                   }));
    write_monitor(json, vocabulary_, std::vector(actions_.begin(), actions_.end()));
  }

 private:
  /// The labels of one symbol that have one name share a form on the page.
  using Form = std::pair<SymbolId, std::string>;

  unsigned test_number(ExprId condition) {
    return number_in(actions_, protocol_.expressions.action(condition));
  }

  llvm::json::Value run_json(const Diagnostic& diagnostic) const {
    const Counterexample* run = run_of(page_.result, diagnostic);
    if (run == nullptr) return nullptr;
    const std::optional<PartId> now = protocol_.expressions.clock_part(Op::now);
    const auto step_json = [&](const Sample& sample) {
      const bool has_time = now && index(*now) < sample.parts.size();
      return Object{{"symbol", index(sample.symbol)},
                    {"event", example_json(event_of_sample(vocabulary_, examples_, sample))},
                    {"now", has_time ? json_of(sample.parts[index(*now)]) : 0}};
    };
    return Object{{"start", converted(run->start, json_of)},
                  {"steps", converted(run->events, step_json)}};
  }

  /// Without an outline, nothing is known of the diagram or of which `each` are running.
  Object place_json(const OutlinePlaces::Place& place, bool is_outlined) {
    const auto next_json = [&](const ExplorerTables::Next& next) {
      return Array{index(next.first), number_in(numbers_.places, next.second)};
    };
    Object object{{"next", converted(place.next, next_json)}};
    if (is_outlined) {
      object["nodes"] = place.nodes;
      object["running"] = indices_of(place.running);
    }
    return object;
  }

  Object state_json(StateId id) {
    const ExplorerTables::Node& node = page_.tables.nodes[id];
    Object object = page_.outline.main.empty() ? place_json({.next = node.next}, false)
                                               : place_json(page_.outline.main[index(id)], true);
    if (node.ending != ExprId::no) object["ending"] = test_number(node.ending);
    if (!node.ruled_out.empty()) {
      object["ruled_out"] =
          converted(node.ruled_out, [&](LabelId each) { return number_in(numbers_.events, each); });
    }
    return object;
  }

  Object each_json(EachId id) {
    const LoweredEach& each = protocol_.lowering->eaches[id];
    const bool is_outlined = !page_.outline.main.empty();
    Array states;
    for (std::size_t i = 0; i < each.states.size(); ++i) {
      Object state =
          is_outlined ? place_json(page_.outline.boxes[id].places[i], true) : place_json({}, false);
      state["text"] = valid_utf8(each.states[i].text);
      states.emplace_back(std::move(state));
    }
    const auto key_json = [&](KeyId key) {
      return Array{protocol_.keys[key].name, key_columns(protocol_.keys[key]).size()};
    };
    return Object{{"title", is_outlined ? page_.outline.boxes[id].title
                                        : protocol_.expressions[each.map].name},
                  {"map", index(each.map)},
                  {"outer", each.outer ? llvm::json::Value(index(*each.outer)) : nullptr},
                  {"keys", converted(each.keys, key_json)},
                  {"variables", indices_of(each.variables)},
                  {"states", std::move(states)}};
  }

  Object event_json(LabelId id) {
    const Label label = vocabulary_.labels()[id];
    const Form form{label.symbol, vocabulary_.name_of(label)};
    symbols_named_[form.second].insert(label.symbol);
    return Object{{"form", number_in(forms_, form)},
                  {"action", number_in(actions_, label.action)},
                  {"text", written_action(protocol_, label.action)}};
  }

  /// What the constraints with keys make the symbol's messages wait for.
  std::string awaited_text(const Symbol& symbol) const {
    std::vector<std::string> texts;
    for (const Constraint& constraint : source_of(protocol_).constraints) {
      if (!constraint.keys.empty() && llvm::is_contained(symbol.messages, constraint.subject))
        texts.push_back(to_text(protocol_, constraint.condition));
    }
    return llvm::join(texts, ", and for ");
  }

  Object form_json(const Form& form) {
    const auto& [id, message] = form;
    const Symbol& symbol = vocabulary_.alphabet().symbols[id];
    std::string unique = concat(vocabulary_.direction(id), message);
    if (symbols_named_[message].size() > 1 && message != symbol.name)
      unique += concat(" (", symbol.name, ")");
    while (!names_.insert(unique).second) unique += '\'';
    return Object{
        {"name", unique},
        {"symbol", index(id)},
        {"messages", indices_of(symbol.messages)},
        {"awaits", awaited_text(symbol)},
        {"blanks", converted(blanks_of(vocabulary_, examples_, id), blank_json)},
        {"example",
         examples_.has(id) ? llvm::json::Value(example_json(examples_.event(id))) : nullptr}};
  }

  const ValuePage& page_;
  const Vocabulary& vocabulary_;
  const Protocol& protocol_;
  PageNumbers& numbers_;
  Examples examples_;
  llvm::UniqueVector<ActionId> actions_;
  llvm::UniqueVector<Form> forms_;
  std::map<std::string, std::set<SymbolId>> symbols_named_;
  llvm::StringSet<> names_;
};

}  // namespace

void write_values(llvm::json::OStream& json, const ValuePage& page, PageNumbers& numbers) {
  ValueWriter(page, numbers).write(json);
}

}  // namespace gtc::html

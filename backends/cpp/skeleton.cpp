#include "backends/cpp/skeleton.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <set>

#include "backends/cpp/data/data_code.h"
#include "backends/cpp/header.h"
#include "backends/cpp/literals.h"
#include "backends/cpp/names.h"
#include "backends/cpp/text_template.h"
#include "compiler/model/notation.h"
#include "compiler/pictures/diagram.h"

namespace gtc::cpp {
namespace {

/// A communicative act: the events of one symbol, which the role either sends or receives.
struct Act {
  struct Member {
    /// The field that this member of the act's struct holds, or nothing if it holds the label.
    std::optional<std::string> field;
    /// Nothing stands for a gt::Value, which holds a field that may be absent, is an array, or can
    /// have several types.
    std::optional<FieldType> type;
    std::string name = {};
  };

  SymbolId symbol;
  bool is_sent;
  /// An event of the symbol, which supplies the parts that the members do not.
  Example example;
  std::vector<Member> members;
  std::vector<std::string> doc_lines;
  /// The name of the act's struct, and of its functions after `send_` or `on_`.
  std::string name = {};
};

/// The type of all the values that a field can have, if they are scalars of one type.
std::optional<FieldType> sure_type(const FieldPattern& field) {
  const FieldType type = type_of(field.accepts.front());
  const bool is_sure = !field.is_optional && !field.array &&
                       llvm::all_equal(llvm::to_vector(llvm::map_range(field.accepts, type_of)));
  return is_sure ? std::optional(type) : std::nullopt;
}

/// The members of a symbol's struct: each field of its messages that none of them fixes, and the
/// label if that can vary.
std::vector<Act::Member> members_of(const Protocol& protocol, const Symbol& symbol) {
  llvm::MapVector<std::string, std::optional<FieldType>, std::map<std::string, unsigned>> fields;
  std::set<std::string> fixed;
  bool is_label_fixed = false;
  for (const MessageId id : symbol.messages) {
    const Message& message = protocol.messages[id];
    is_label_fixed |= has_one_label(message);
    for (const FieldPattern& field : message.fields) {
      std::optional<FieldType>& known = fields[field.name];
      if (fixed_value(field) != nullptr) fixed.insert(field.name);
      if (sure_type(field) && (!known || known == FieldType::floating)) known = sure_type(field);
    }
  }
  std::vector<Act::Member> members;
  std::vector<std::string> wanted;
  for (const auto& [name, type] : fields) {
    if (!fixed.contains(name)) members.push_back({wanted.emplace_back(name), type});
  }
  if (!is_label_fixed) {
    members.push_back({std::nullopt, FieldType::string});
    wanted.emplace_back("label");
  }
  const std::vector<std::string> names = identifiers(wanted);
  for (std::size_t i = 0; i < names.size(); ++i) members[i].name = names[i];
  return members;
}

std::vector<Act> acts_of(const Dfa& view) {
  const Automaton& automaton = view.automaton();
  std::set<SymbolId> used;
  for (const StateId state : automaton.states()) {
    for (const Edge edge : automaton.edges(state)) used.insert(symbol_of(edge.label));
  }
  const Examples examples(view.protocol(), view.alphabet());
  std::vector<Act> acts;
  std::map<std::string, std::size_t> uses;
  for (const SymbolId id : used) {
    if (!examples.has(id)) continue;
    const Symbol& symbol = view.alphabet().symbols[id];
    acts.push_back({id, view.direction(id) == "!", examples.event(id),
                    members_of(view.protocol(), symbol),
                    arrow_tooltip(view, {PackedSystem::label_of(id)})});
    ++uses[short_name(view, PackedSystem::label_of(id))];
  }
  std::vector<std::string> wanted;
  for (const Act& act : acts) {
    const Symbol& symbol = view.alphabet().symbols[act.symbol];
    const std::string brief = short_name(view, PackedSystem::label_of(act.symbol));
    wanted.push_back(uses[brief] == 1 ? brief : symbol.name);
  }
  const std::vector<std::string> names =
      identifiers(wanted, {"Agent", "Monitor", "Symbol", "monitoring", "gt", "std"});
  for (std::size_t i = 0; i < names.size(); ++i) acts[i].name = names[i];
  return acts;
}

void write_act_struct(llvm::raw_ostream& out, const Act& act) {
  if (act.members.empty()) return;
  out << "struct " << act.name << " {\n";
  for (const Act::Member& member : act.members)
    out << "  " << (member.type ? cpp_type(*member.type) : "gt::v2::Value") << ' ' << member.name
        << " = " << (member.field ? "{}" : sized_literal(act.example.label)) << ";\n";
  out << "};\n\n";
}

void write_reception(llvm::raw_ostream& out, const Act& act) {
  const auto value = [](const Act::Member& member) -> std::string {
    if (!member.field) return "event.label";
    if (member.type) return field_reading("event", *member.field, *member.type);
    return concat("gt::v2::detail::field_value(event, ", sized_literal(*member.field), ")");
  };
  const std::string values = llvm::join(llvm::map_range(act.members, value), ", ");
  out << "  if (symbol == " << index(act.symbol) << ") {\n"
      << "    const gt::v2::Verdict verdict = monitor_.step(static_cast<Symbol>(symbol));\n"
      << "    if (verdict) on_" << act.name << "(" << (values.empty() ? "" : "{" + values + "}")
      << ");\n    return verdict;\n  }\n";
}

/// Writes the fields of the event that is sent: the members, and the example's for the rest.
void write_sent_fields(llvm::raw_ostream& out, const Act& act) {
  llvm::MapVector<std::string, std::string, std::map<std::string, unsigned>> values;
  for (const auto& [name, literal] : act.example.fields) values[name] = value_expression(literal);
  for (const Act::Member& member : act.members) {
    if (member.field) values[*member.field] = "message." + member.name;
  }
  for (const auto& [name, items] : act.example.arrays) {
    if (values.count(name) != 0) continue;
    const std::string array = concat("items_", values.size());
    out << "  const gt::v2::Value " << array << "[] = {"
        << (items.empty() ? "{}" : llvm::join(llvm::map_range(items, value_expression), ", "))
        << "};\n";
    values[name] = concat("gt::v2::View(", array, ", ", items.size(), ")");
  }
  if (values.empty()) return;
  out << "  const gt::v2::Field fields[] = {\n";
  for (const auto& [name, value] : values)
    out << "      {" << sized_literal(name) << ", " << value << "},\n";
  out << "  };\n  event.fields = fields;\n";
}

void write_send_definition(llvm::raw_ostream& out, const Act& act, const std::string& parameter) {
  const bool has_label_member = !act.members.empty() && !act.members.back().field;
  const Example& event = act.example;
  out << "\ninline gt::v2::Verdict Agent::send_" << act.name << "(" << parameter << ") {\n"
      << "  gt::v2::Event event{"
      << (has_label_member ? "message." + act.members.back().name : sized_literal(event.label))
      << ", " << sized_literal(event.from)
      << (event.to.size() == 1 ? ", " + sized_literal(event.to.front()) : "") << "};\n";
  if (!event.performative.empty())
    out << "  event.performative = " << sized_literal(event.performative) << ";\n";
  if (event.to.size() > 1)
    out << "  const std::string_view receivers[] = {"
        << llvm::join(llvm::map_range(event.to, sized_literal), ", ")
        << "};\n  event.receivers = receivers;\n";
  write_sent_fields(out, act);
  out << "  return send(event, " << index(act.symbol) << ");\n}\n";
}

void fill_acts(Holes& holes, const std::vector<Act>& acts, const std::string& name_space) {
  llvm::raw_ostream& structs = holes.stream("structs");
  llvm::raw_ostream& stubs = holes.stream("stubs");
  llvm::raw_ostream& handlers = holes.stream("handlers");
  llvm::raw_ostream& receptions = holes.stream("receptions");
  llvm::raw_ostream& declarations = holes.stream("send_declarations");
  llvm::raw_ostream& definitions = holes.stream("send_definitions");
  std::vector<std::string> sends;
  for (const Act& act : acts) {
    write_act_struct(structs, act);
    // The type is fully qualified, since a struct may share its name with a member of Agent.
    const std::string parameter =
        act.members.empty() ? "" : concat("const ::", name_space, "::", act.name, "& message");
    std::string doc;
    for (const std::string& line : act.doc_lines) doc += concat("  /// ", comment(line), "\n");
    if (act.is_sent) {
      sends.push_back("send_" + act.name);
      declarations << '\n'
                   << doc << "  [[nodiscard]] gt::v2::Verdict send_" << act.name << "(" << parameter
                   << ");\n  [[nodiscard]] bool may_send_" << act.name
                   << "() const { return monitor_.allows(static_cast<Symbol>(" << index(act.symbol)
                   << ")); }\n";
      write_send_definition(definitions, act, parameter);
    } else {
      stubs << "//     void on_" << act.name << "(" << parameter << ") override {}\n";
      handlers << doc << "  virtual void on_" << act.name << "(" << parameter << ") = 0;\n";
      write_reception(receptions, act);
    }
  }
  const std::string some =
      sends.size() > 4 ? sends.front() + " and the like" : listed(sends, "and");
  holes.text("sends", sends.empty() ? "The role sends nothing." : concat("Send with ", some, "."));
}

}  // namespace

std::string skeleton(const Dfa& view, const std::string& name_space) {
  const std::string monitor = table_header(view, name_space + "::monitoring");
  Holes holes;
  fill_acts(holes, acts_of(view), name_space);
  holes.text("role", comment(to_text(view.protocol().roles[view.role().value()])));
  holes.text("title", comment(name_or_string(view.protocol().name)));
  holes.text("namespace", name_space);
  holes.text("guard", "GT_AGENT_",
             llvm::format_hex_no_prefix(llvm::xxHash64(monitor), 16, /*Upper=*/true));
  holes.text("monitor", monitor);
  return holes.fill("skeleton.hpp.in");
}

}  // namespace gtc::cpp

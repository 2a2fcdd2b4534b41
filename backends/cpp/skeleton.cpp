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
    FieldType type;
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

/// The members of a symbol's struct: each field for which its messages give a type but no value,
/// and the label if that can vary.
std::vector<Act::Member> members_of(const Protocol& protocol, const Symbol& symbol) {
  llvm::MapVector<std::string, std::optional<FieldType>, std::map<std::string, unsigned>> fields;
  bool has_one_label = false;
  for (const MessageId id : symbol.messages) {
    const Message& message = protocol.messages[id];
    has_one_label |= message.labels.size() == 1 && !message.labels.front().is_prefix;
    for (const FieldPattern& field : message.fields) {
      const auto* type = std::get_if<FieldType>(&field.accepts);
      std::optional<FieldType>& known =
          fields.insert({field.name, FieldType::floating}).first->second;
      if (type == nullptr) known.reset();
      if (type != nullptr && known == FieldType::floating) known = *type;
    }
  }
  std::vector<Act::Member> members;
  std::vector<std::string> wanted;
  for (const auto& [name, type] : fields) {
    if (type) members.push_back({wanted.emplace_back(name), *type});
  }
  if (!has_one_label) {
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

class SkeletonWriter {
 public:
  SkeletonWriter(const Dfa& view, std::string name_space)
      : acts_(acts_of(view)), name_space_(std::move(name_space)) {}

  void fill(Holes& holes) const {
    using Write = void (SkeletonWriter::*)(llvm::raw_ostream&, const Act&) const;
    const auto add = [&](llvm::StringRef hole, std::optional<bool> is_sent, Write write) {
      holes.call(hole, [this, is_sent, write](llvm::raw_ostream& out) {
        for (const Act& act : acts_) {
          if (is_sent.value_or(act.is_sent) == act.is_sent) (this->*write)(out, act);
        }
      });
    };
    add("stubs", false, &SkeletonWriter::write_stub);
    add("structs", std::nullopt, &SkeletonWriter::write_struct);
    add("send_declarations", true, &SkeletonWriter::write_send_declaration);
    add("handlers", false, &SkeletonWriter::write_handler);
    add("receptions", false, &SkeletonWriter::write_reception);
    add("send_definitions", true, &SkeletonWriter::write_send_definition);
    std::vector<std::string> sends;
    for (const Act& act : acts_) {
      if (act.is_sent) sends.push_back("send_" + act.name);
    }
    holes.text("sends", sends.empty() ? "The role sends nothing."
                                      : concat("Send with ",
                                               sends.size() > 4 ? sends.front() + " and the like"
                                                                : listed(sends, "and"),
                                               "."));
  }

 private:
  /// The parameter that takes an act's struct. Its type is fully qualified, since a struct may
  /// share its name with a member of Agent.
  std::string parameter(const Act& act) const {
    return act.members.empty() ? "" : concat("const ::", name_space_, "::", act.name, "& message");
  }

  static void write_doc_lines(llvm::raw_ostream& out, const Act& act) {
    for (const std::string& line : act.doc_lines) out << "  /// " << comment(line) << '\n';
  }

  void write_stub(llvm::raw_ostream& out, const Act& act) const {
    out << "//     void on_" << act.name << "(" << parameter(act) << ") override {}\n";
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): `fill` takes them all alike
  void write_struct(llvm::raw_ostream& out, const Act& act) const {
    if (act.members.empty()) return;
    out << "struct " << act.name << " {\n";
    for (const Act::Member& member : act.members)
      out << "  " << cpp_type(member.type) << ' ' << member.name << " = "
          << (member.field ? "{}" : sized_literal(act.example.label)) << ";\n";
    out << "};\n\n";
  }

  void write_send_declaration(llvm::raw_ostream& out, const Act& act) const {
    out << '\n';
    write_doc_lines(out, act);
    out << "  [[nodiscard]] gt::v2::Verdict send_" << act.name << "(" << parameter(act) << ");\n"
        << "  [[nodiscard]] bool may_send_" << act.name
        << "() const { return monitor_.allows(static_cast<Symbol>(" << index(act.symbol)
        << ")); }\n";
  }

  void write_handler(llvm::raw_ostream& out, const Act& act) const {
    write_doc_lines(out, act);
    out << "  virtual void on_" << act.name << "(" << parameter(act) << ") = 0;\n";
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): `fill` takes them all alike
  void write_reception(llvm::raw_ostream& out, const Act& act) const {
    const auto value = [](const Act::Member& member) -> std::string {
      if (!member.field) return "event.label";
      const char* getter = "integer() != 0";
      if (member.type == FieldType::integer) getter = "integer()";
      if (member.type == FieldType::floating) getter = "floating()";
      if (member.type == FieldType::string) getter = "string()";
      return concat("gt::v2::detail::field_value(event, ", sized_literal(*member.field), ").",
                    getter);
    };
    const std::string values = llvm::join(llvm::map_range(act.members, value), ", ");
    out << "  if (symbol == " << index(act.symbol) << ") {\n"
        << "    const gt::v2::Verdict verdict = monitor_.step(static_cast<Symbol>(symbol));\n"
        << "    if (verdict) on_" << act.name << "(" << (values.empty() ? "" : "{" + values + "}")
        << ");\n    return verdict;\n  }\n";
  }

  void write_send_definition(llvm::raw_ostream& out, const Act& act) const {
    const auto value = [&](const std::optional<std::string>& field, std::string otherwise) {
      const auto member = std::ranges::find(act.members, field, &Act::Member::field);
      return member == act.members.end() ? std::move(otherwise) : "message." + member->name;
    };
    const Example& event = act.example;
    out << "\ninline gt::v2::Verdict Agent::send_" << act.name << "(" << parameter(act) << ") {\n"
        << "  gt::v2::Event event{" << value(std::nullopt, sized_literal(event.label)) << ", "
        << sized_literal(event.from)
        << (event.to.size() == 1 ? ", " + sized_literal(event.to.front()) : "") << "};\n";
    if (!event.performative.empty())
      out << "  event.performative = " << sized_literal(event.performative) << ";\n";
    if (event.to.size() > 1)
      out << "  const std::string_view receivers[] = {"
          << llvm::join(llvm::map_range(event.to, sized_literal), ", ")
          << "};\n  event.receivers = receivers;\n";
    if (!event.fields.empty()) {
      out << "  const gt::v2::Field fields[] = {\n";
      for (const auto& [name, literal] : event.fields)
        out << "      {" << sized_literal(name) << ", " << value(name, value_expression(literal))
            << "},\n";
      out << "  };\n  event.fields = fields;\n";
    }
    out << "  return send(event, " << index(act.symbol) << ");\n}\n";
  }

  std::vector<Act> acts_;
  std::string name_space_;
};

}  // namespace

std::string skeleton(const Dfa& view, const std::string& name_space) {
  const std::string monitor = table_header(view, name_space + "::monitoring");
  const SkeletonWriter writer(view, name_space);
  Holes holes;
  writer.fill(holes);
  holes.text("role", comment(to_text(view.protocol().roles[view.role().value()])));
  holes.text("title", comment(name_or_string(view.protocol().name)));
  holes.text("namespace", name_space);
  holes.text("guard", "GT_AGENT_",
             llvm::format_hex_no_prefix(llvm::xxHash64(monitor), 16, /*Upper=*/true));
  holes.text("monitor", monitor);
  return holes.fill("skeleton.hpp.in");
}

}  // namespace gtc::cpp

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
#include "backends/cpp/table_plan.h"
#include "backends/cpp/text_template.h"
#include "compiler/model/notation.h"
#include "compiler/pictures/diagram.h"
#include "compiler/roles/visibility.h"

namespace gtc::cpp {
namespace {

/// A communicative act: the events of one symbol, which the role sends or receives.
struct Act {
  struct Member {
    enum class Kind : std::uint8_t { field, label, sender, receiver, receivers };

    Kind kind;
    /// The name of the field, or else the one that the member would like to have.
    std::string wanted;
    /// Nothing stands for a gt::Value, which holds a field that may be absent, is an array, or can
    /// have several types.
    std::optional<FieldType> type = FieldType::string;
    std::string name = {};
  };

  SymbolId symbol;
  /// Both hold if the spec has two roles, and does not say which of them is the sender.
  bool is_sent;
  bool is_received;
  /// An event of the symbol as the role sends it, which supplies the parts that the members do not.
  Example example;
  std::vector<Member> members;
  std::vector<std::string> doc_lines;
  /// The name of the act's struct, and of its functions after `send_` or `on_`.
  std::string name = {};

  bool is_timeout() const { return !is_sent && !is_received; }
};

using MemberKind = Act::Member::Kind;

/// The type of all the values that a field can have, if they are scalars of one type.
std::optional<FieldType> sure_type(const FieldPattern& field) {
  const FieldType type = type_of(field.accepts.front());
  const bool is_sure = !field.is_optional && !field.array &&
                       llvm::all_equal(llvm::to_vector(llvm::map_range(field.accepts, type_of)));
  return is_sure ? std::optional(type) : std::nullopt;
}

/// Each field of the symbol's messages that none of them fixes, and the label if that can vary.
std::vector<Act::Member> content_members(const Protocol& protocol, const Symbol& symbol) {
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
  for (const auto& [name, type] : fields) {
    if (!fixed.contains(name)) members.push_back({MemberKind::field, name, type});
  }
  if (!is_label_fixed) members.push_back({MemberKind::label, "label"});
  return members;
}

/// Adds a member for the other end of an act, if the spec leaves that open.
void add_open_end(const Dfa& view, const Examples& examples, Act& act) {
  using PartKind = EventPart::Kind;
  const Protocol& protocol = view.protocol();
  const Symbol& symbol = view.alphabet().symbols[act.symbol];
  const Route route = implied_route_of(protocol, symbol);
  if (has_two_parties(protocol) || (route.from && !route.to.empty())) return;
  for (const MessageId id : symbol.messages) {
    const std::optional<KeyId> key =
        role_key(protocol.messages[id], route.from ? PartKind::receiver : PartKind::sender);
    if (!key) continue;
    act.members.push_back(
        {route.from ? MemberKind::receiver : MemberKind::sender, protocol.keys[*key].name});
    return;
  }
  const bool reads_one_receiver = llvm::any_of(examples.parts(act.symbol), [&](ExprId leaf) {
    return protocol.expressions[id_at<PartId>(protocol.expressions[leaf].number)].kind ==
           PartKind::receiver;
  });
  if (!route.from) {
    act.members.push_back({MemberKind::sender, "sender"});
  } else if (reads_one_receiver) {
    act.members.push_back({MemberKind::receiver, "receiver"});
  } else {
    act.members.push_back({MemberKind::receivers, "receivers"});
  }
}

Act act_of(const Dfa& view, const Examples& examples, SymbolId id) {
  const Protocol& protocol = view.protocol();
  const Symbol& symbol = view.alphabet().symbols[id];
  Act act{id, false, false, {}, {}, arrow_tooltip(view, {PackedSystem::label_of(id)})};
  if (timer_of(protocol, symbol)) return act;
  act.is_sent = view.direction(id) != "?";
  act.is_received = view.direction(id) != "!";
  act.example = examples.event(id);
  if (has_two_parties(protocol)) {
    act.example.from = protocol.roles[*view.role()].name;
    act.example.to = {protocol.roles[id_at<RoleId>(1 - index(*view.role()))].name};
  }
  act.members = content_members(protocol, symbol);
  add_open_end(view, examples, act);
  const std::vector<std::string> names = identifiers(texts_of(act.members, &Act::Member::wanted));
  for (const auto& [member, name] : llvm::zip(act.members, names)) member.name = name;
  return act;
}

std::vector<Act> acts_of(const Dfa& view) {
  const Examples examples(view.protocol(), view.alphabet());
  const IdVector<SymbolId, bool> is_used = symbols_in_use(view);
  const auto brief = [&](SymbolId id) { return short_name(view, PackedSystem::label_of(id)); };
  std::vector<Act> acts;
  std::map<std::string, std::size_t> uses;
  for (const SymbolId id : is_used.ids()) {
    const bool can_happen =
        examples.has(id) || timer_of(view.protocol(), view.alphabet().symbols[id]);
    if (!is_used[id] || !can_happen) continue;
    acts.push_back(act_of(view, examples, id));
    ++uses[brief(id)];
  }
  const std::vector<std::string> names = identifiers(
      texts_of(acts,
               [&](const Act& act) {
                 return uses[brief(act.symbol)] == 1 ? brief(act.symbol)
                                                     : view.alphabet().symbols[act.symbol].name;
               }),
      {"Agent", "Monitor", "Symbol", "monitoring", "gt", "std"});
  for (const auto& [act, name] : llvm::zip(acts, names)) act.name = name;
  return acts;
}

void write_act_struct(llvm::raw_ostream& out, const Act& act) {
  if (act.members.empty()) return;
  out << "struct " << act.name << " {\n";
  for (const Act::Member& member : act.members) {
    std::string_view type = member.type ? cpp_type(*member.type) : "gt::v2::Value";
    if (member.kind == MemberKind::receivers) type = "gt::v2::View<std::string_view>";
    out << "  " << type << ' ' << member.name << " = "
        << (member.kind == MemberKind::label ? sized_literal(act.example.label) : "{}") << ";\n";
  }
  out << "};\n\n";
}

void write_reception(llvm::raw_ostream& out, const Act& act) {
  const auto value = [](const Act::Member& member) -> std::string {
    if (member.kind != MemberKind::field)
      return member.kind == MemberKind::label ? "event.label" : "event.from";
    if (member.type) return field_reading("event", member.wanted, *member.type);
    return concat("gt::v2::detail::field_value(event, ", sized_literal(member.wanted), ")");
  };
  const std::string values = llvm::join(llvm::map_range(act.members, value), ", ");
  out << "  if (symbol == " << index(act.symbol) << ") {\n"
      << "    const gt::v2::Verdict verdict = monitor_.step(event);\n"
      << "    if (verdict) on_" << act.name << "(" << (values.empty() ? "" : "{" + values + "}")
      << ");\n    return verdict;\n  }\n";
}

/// Writes the fields of the event that is sent: the members, and the example's for the rest.
void write_sent_fields(llvm::raw_ostream& out, const Act& act) {
  llvm::MapVector<std::string, std::string, std::map<std::string, unsigned>> values;
  for (const auto& [name, literal] : act.example.fields) values[name] = value_expression(literal);
  for (const Act::Member& member : act.members) {
    if (member.kind == MemberKind::field) values[member.wanted] = "message." + member.name;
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
  const auto member = [&](MemberKind kind) {
    const auto found = std::ranges::find(act.members, kind, &Act::Member::kind);
    return found != act.members.end() ? std::optional("message." + found->name) : std::nullopt;
  };
  const Example& event = act.example;
  out << "\ninline gt::v2::Verdict Agent::send_" << act.name << "(" << parameter << ") {\n"
      << "  gt::v2::Event event{" << member(MemberKind::label).value_or(sized_literal(event.label))
      << ", " << sized_literal(event.from) << "};\n";
  if (!event.performative.empty())
    out << "  event.performative = " << sized_literal(event.performative) << ";\n";
  if (member(MemberKind::receivers)) {
    out << "  event.receivers = " << *member(MemberKind::receivers) << ";\n";
  } else if (member(MemberKind::receiver) || event.to.size() == 1) {
    out << "  event.to = "
        << (member(MemberKind::receiver) ? *member(MemberKind::receiver)
                                         : sized_literal(event.to.front()))
        << ";\n";
  } else {
    out << "  const std::string_view receivers[] = {"
        << llvm::join(llvm::map_range(event.to, sized_literal), ", ")
        << "};\n  event.receivers = receivers;\n";
  }
  write_sent_fields(out, act);
  out << "  return send(event, " << index(act.symbol) << ");\n}\n";
}

/// Fills the holes that depend on whether the view has inputs, timeouts and deadlines.
void fill_inputs_and_timers(Holes& holes, const Protocol& protocol) {
  const bool has_inputs =
      llvm::any_of(protocol.variables, [](const Variable& each) { return !each.initial; });
  holes.text("constructor",
             has_inputs
                 ? "  explicit Agent(const monitoring::Inputs& inputs) : monitor_(inputs) {}\n"
                 : "");
  holes.text("inherited",
             has_inputs ? "//    public:\n//     using Agent::Agent;\n//    private:\n" : "");
  const bool is_dynamic = uses_dynamic_timers(protocol);
  const bool is_timed = is_dynamic || !protocol.timers.empty();
  holes.nested("advance", is_timed ? template_text("skeleton_advance.hpp.in") : "");
  holes.nested("advance_definition", is_timed ? template_text(is_dynamic ? "skeleton_firings.hpp.in"
                                                                         : "skeleton_fired.hpp.in")
                                              : "");
}

void fill_acts(Holes& holes, const Dfa& view, const std::string& name_space) {
  llvm::raw_ostream& structs = holes.stream("structs");
  llvm::raw_ostream& stubs = holes.stream("stubs");
  llvm::raw_ostream& handlers = holes.stream("handlers");
  llvm::raw_ostream& receptions = holes.stream("receptions");
  llvm::raw_ostream& timeouts = holes.stream("timeouts");
  llvm::raw_ostream& declarations = holes.stream("send_declarations");
  llvm::raw_ostream& definitions = holes.stream("send_definitions");
  const auto add_handler = [&](const std::string& doc, const std::string& name,
                               const std::string& parameter) {
    stubs << "//     void " << name << "(" << parameter << ") override {}\n";
    handlers << doc << "  virtual void " << name << "(" << parameter << ") = 0;\n";
  };
  const bool has_firings = uses_dynamic_timers(view.protocol());
  const std::string firing =
      has_firings ? concat("const ::", name_space, "::Monitor::Firing& firing") : "";
  std::vector<std::string> sends;
  for (const Act& act : acts_of(view)) {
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
                   << "() const { return is_expected(" << index(act.symbol) << "); }\n";
      write_send_definition(definitions, act, parameter);
    }
    if (act.is_received) {
      add_handler(doc, "on_" + act.name, parameter);
      write_reception(receptions, act);
    }
    if (act.is_timeout()) {
      add_handler(doc, "on_" + act.name, firing);
      timeouts << "    if (timeout == static_cast<Symbol>(" << index(act.symbol) << ")) on_"
               << act.name << (has_firings ? "(firing);\n" : "();\n");
    }
  }
  const bool has_deadline =
      llvm::any_of(view.protocol().timers, [](const Timer& each) { return !each.timeout; });
  if (has_deadline)
    add_handler("  /// A deadline was missed.\n", "missed",
                has_firings ? firing : "std::string_view deadline");
  const char* call =
      has_firings ? "    if (!timeout) missed(firing);\n"
                  : "  for (const std::string_view deadline : fired.missed) missed(deadline);\n";
  holes.text("deadlines", has_deadline ? call : "");
  const std::string some =
      sends.size() > 4 ? sends.front() + " and the like" : listed(sends, "and");
  holes.text("sends", sends.empty() ? "The role sends nothing." : concat("Send with ", some, "."));
}

}  // namespace

std::string skeleton(const Dfa& view, const std::string& name_space, const Capacities& capacities,
                     const Budget& budget) {
  const std::string monitor = table_header(view, name_space + "::monitoring", capacities, budget);
  Holes holes;
  fill_acts(holes, view, name_space);
  fill_inputs_and_timers(holes, view.protocol());
  holes.text("role", comment(to_text(view.protocol().roles[view.role().value()])));
  holes.text("title", comment(name_or_string(view.protocol().name)));
  holes.text("namespace", name_space);
  holes.text("guard", "GT_AGENT_",
             llvm::format_hex_no_prefix(llvm::xxHash64(monitor), 16, /*Upper=*/true));
  holes.text("monitor", monitor);
  return holes.fill("skeleton.hpp.in");
}

}  // namespace gtc::cpp

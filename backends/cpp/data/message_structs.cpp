#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "backends/cpp/data/message_members.h"
#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"

namespace gtc::cpp {
namespace {

using Kind = EventPart::Kind;

/// A gt::Value can be absent by itself, and so needs no std::optional.
bool is_held_in_optional(const FieldPattern& field) {
  return field.is_optional && common_type(field);
}

std::string member_type(const FieldPattern& field) {
  const std::optional<FieldType> type = common_type(field);
  if (!type) return "gt::v2::Value";
  const std::string held =
      field.array ? concat("gt::v2::View<", cpp_type(*type), ">") : std::string(cpp_type(*type));
  return field.is_optional ? concat("std::optional<", held, ">") : held;
}

/// A member starts with a value that matches, if its type has one that will always do.
std::string first_value(const FieldPattern& field) {
  const auto* literal = std::get_if<Literal>(&field.accepts.front());
  if (literal == nullptr || field.is_optional) return "{}";
  const std::optional<FieldType> type = common_type(field);
  return value_expression(type ? to_literal(to_value(*literal), *type) : *literal);
}

class MessageStruct : MessageMembers {
 public:
  MessageStruct(const Vocabulary& vocabulary, MessageId id, const DataCode* code)
      : MessageMembers(vocabulary, id, code) {}

  void write(llvm::raw_ostream& out, const std::string& name) const {
    out << comment_lines("///", message_.description) << "/// "
        << comment(to_text(protocol_, message_)) << "\nstruct " << name << " {\n";
    for (const auto& [field, member] : fields_)
      out << "  " << member_type(*field) << ' ' << member << " = " << first_value(*field) << ";\n";
    if (!label_.empty()) out << "  std::string_view " << label_ << " = " << first_label() << ";\n";
    for (const std::string& member : {sender_, receiver_}) {
      if (!member.empty()) out << "  std::string_view " << member << " = {};\n";
    }
    if (!receivers_.empty()) out << "  gt::v2::View<std::string_view> " << receivers_ << " = {};\n";
    out << "};\n\n";
  }

  /// Writes the specialisation of `SymbolOf` for the struct, whose qualified name is `type`.
  void write_symbol_of(llvm::raw_ostream& out, const std::string& type,
                       std::string_view specifier) const {
    out << "\ntemplate <>\nstruct detail::SymbolOf<" << type << "> {\n";
    if (keeps_receivers()) out << "  static constexpr " << receivers_array();
    out << "  static " << specifier << (code_ != nullptr ? " Observed" : " Symbol")
        << " symbol([[maybe_unused]] const " << type
        << (has_members_ ? "& message) {\n" : "&) {\n");
    if (code_ == nullptr && has_one_symbol()) {
      out << "    return static_cast<Symbol>(" << index(symbols_.front()) << ");\n";
    } else if (code_ == nullptr) {
      write_event(out);
      out << "    return static_cast<Symbol>(gt::v2::detail::classify(detail::classifier, "
             "event));\n";
    } else if (is_read_directly()) {
      out << "    Observed event{static_cast<Symbol>(" << index(symbols_.front()) << "), true};\n";
      for (const ExprId leaf : code_->parts(symbols_.front()))
        out << "    event." << code_->member(leaf) << " = " << value_of(code_->event_part(leaf))
            << ";\n";
      out << "    return event;\n";
    } else {
      write_event(out);
      out << "    return observe(event);\n";
    }
    out << "  }\n};\n";
  }

 private:
  /// Whether the message's own receivers are read after `symbol` has returned.
  bool keeps_receivers() const { return !message_.to.empty() && reads(Kind::receivers); }

  std::string receivers_array() const {
    std::set<std::string_view> receivers;  // sorted, they are read in linear time
    for (const RoleId role : message_.to) receivers.insert(protocol_.roles[role].name);
    return concat("std::string_view receivers[] = {",
                  llvm::join(llvm::map_range(receivers, sized_literal), ", "), "};\n");
  }

  /// The code for a field as a gt::Value, or as something that converts to one.
  std::string field_value(const FieldPattern& field) const {
    if (const Literal* fixed = fixed_value(field)) return value_expression(*fixed);
    std::string member = "message." + fields_.at(&field);
    if (!is_held_in_optional(field)) return member;
    return concat(member, " ? gt::v2::Value(*", member, ") : gt::v2::Value()");
  }

  std::string first_label() const { return sized_literal(message_.labels.front().text); }
  std::string name_of(RoleId role) const { return sized_literal(protocol_.roles[role].name); }

  void write_event(llvm::raw_ostream& out) const {
    const bool has_fields = !message_.fields.empty();
    if (has_fields) out << "    const gt::v2::Field fields[] = {\n";
    for (const FieldPattern& field : message_.fields)
      out << "        {" << sized_literal(field.name) << ", " << field_value(field) << "},\n";
    out << (has_fields ? "    };\n" : "") << "    gt::v2::Event event{"
        << (label_.empty() ? first_label() : "message." + label_) << "};\n"
        << (has_fields ? "    event.fields = fields;\n" : "");
    if (message_.from) out << "    event.from = " << name_of(*message_.from) << ";\n";
    if (!sender_.empty()) out << "    event.from = message." << sender_ << ";\n";
    if (!receiver_.empty()) out << "    event.to = message." << receiver_ << ";\n";
    if (message_.performative)
      out << "    event.performative = " << sized_literal(*message_.performative) << ";\n";
    if (!receivers_.empty()) out << "    event.receivers = message." << receivers_ << ";\n";
    if (message_.to.empty()) return;
    if (!keeps_receivers()) out << "    const " << receivers_array();
    out << "    event.receivers = receivers;\n";
  }

  /// The code for one part of the event that the struct stands for. `is_read_directly()` must hold.
  std::string value_of(const EventPart& part) const {
    if (part.kind == Kind::sender)
      return message_.from ? name_of(*message_.from) : "message." + sender_;
    if (part.kind == Kind::receiver && !receiver_.empty()) return "message." + receiver_;
    if (part.kind == Kind::receiver)
      return message_.to.size() == 1 ? name_of(message_.to.front()) : "{}";

    const FieldPattern& field = *field_named(message_, part.name);
    if (part.kind == Kind::has_field)
      return field.is_optional ? concat("message.", fields_.at(&field), ".has_value()") : "true";
    if (const Literal* fixed = fixed_value(field))
      return value_expression(to_literal(to_value(*fixed), part.type));
    const FieldType type = type_of(field.accepts.front());
    std::string value = "message." + fields_.at(&field);
    if (field.is_optional) value += concat(".value_or(", cpp_type(type), "())");
    const bool widens = type != part.type;
    return widens ? concat("static_cast<double>(", value, ")") : value;
  }
};

/// Writes the `step` and `allows` that take a struct, in the body of Monitor. Each is one template
/// with a specialisation for each struct. Overloads would do the same, but a compiler tries each of
/// them at every call, which takes it 13 s for a thousand messages.
void write_struct_steps(llvm::raw_ostream& out, std::string_view specifier, bool is_timed,
                        bool has_collections) {
  // `Self` delays the copy of the monitor until the state's type is complete.
  const char* head =
      "  template <class Message, class = decltype(&detail::SymbolOf<Message>::symbol), class Self "
      "= "
      "Monitor>\n  ";
  out << "\n  /// The same for one of the structs above: the event of that message with those "
         "values.\n";
  const auto write_pair = [&](const char* parameter, const char* argument) {
    out << head << specifier << " auto step(const Message& message" << parameter << ") {\n"
        << "    return step(detail::SymbolOf<Message>::symbol(message)" << argument << ");\n  }\n"
        << head << "[[nodiscard]] " << specifier << " bool allows(const Message& message"
        << parameter << ") const {\n"
        << (has_collections ? "    return allows(detail::SymbolOf<Message>::symbol(message)"
                            : "    return Self(*this).step(message")
        << argument << ");\n  }\n";
  };
  write_pair("", "");
  if (is_timed) write_pair(", const gt::v2::Time& now", ", now");
}

}  // namespace

void fill_structs(Holes& holes, const Vocabulary& vocabulary, const ScopeNames& names,
                  const DataCode* code, const std::string& name_space, std::string_view specifier) {
  const Protocol& protocol = vocabulary.protocol();
  llvm::raw_ostream& structs = holes.stream("structs");
  llvm::raw_ostream& declarations = holes.stream("struct_declarations");
  llvm::raw_ostream& definitions = holes.stream("struct_definitions");
  if (names.structs.empty()) return;
  auto name = names.structs.begin();
  for (const MessageId id : protocol.messages.ids()) {
    if (!has_struct(protocol.messages[id])) continue;
    const MessageStruct each(vocabulary, id, code);
    each.write(structs, *name);
    // The name is fully qualified, since a struct may share its name with a member of Monitor.
    each.write_symbol_of(definitions, concat("::", name_space, "::", *name++), specifier);
  }
  structs << "namespace detail {\ntemplate <class Message>\nstruct SymbolOf {};\n}\n\n";
  write_struct_steps(declarations, specifier, is_timed(protocol),
                     code != nullptr && code->has_collections());
}

}  // namespace gtc::cpp

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <set>

#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"

namespace gtc::cpp {
namespace {

/// The struct of one message. Its members are the fields that have a type, in order; then the
/// label, if it can vary; then a sender and a receiver that the message leaves open and a condition
/// reads.
class MessageStruct {
 public:
  MessageStruct(const Vocabulary& vocabulary, MessageId id, const DataCode* code)
      : protocol_(vocabulary.protocol()),
        message_(protocol_.messages[id]),
        symbols_(vocabulary.alphabet().symbols_of[id]),
        code_(code) {
    std::vector<std::string> wanted;
    std::vector<std::string*> members;
    const auto add = [&](const std::string& name, std::string& member) {
      wanted.push_back(name);
      members.push_back(&member);
    };
    for (const FieldPattern& field : message_.fields) {
      if (std::holds_alternative<FieldType>(field.accepts.front()))
        add(field.name, fields_[&field]);
    }
    if (!has_one_label(message_)) add("label", label_);
    if (!message_.from && reads(EventPart::Kind::sender)) add("sender", sender_);
    if (message_.to.empty() && reads(EventPart::Kind::receiver)) add("receiver", receiver_);
    const std::vector<std::string> names = identifiers(wanted);
    for (const auto& [member, name] : llvm::zip(members, names)) *member = name;
    has_members_ = !names.empty();
  }

  void write(llvm::raw_ostream& out, const std::string& name) const {
    out << comment_lines("///", message_.description) << "/// "
        << comment(to_text(protocol_, message_)) << "\nstruct " << name << " {\n";
    for (const auto& [field, member] : fields_)
      out << "  " << cpp_type(std::get<FieldType>(field->accepts.front())) << ' ' << member
          << " = {};\n";
    if (!label_.empty()) out << "  std::string_view " << label_ << " = " << first_label() << ";\n";
    for (const std::string& member : {sender_, receiver_}) {
      if (!member.empty()) out << "  std::string_view " << member << " = {};\n";
    }
    out << "};\n\n";
  }

  /// Writes the specialisation of `SymbolOf` for the struct, whose qualified name is `type`.
  void write_symbol_of(llvm::raw_ostream& out, const std::string& type,
                       std::string_view specifier) const {
    out << "\ntemplate <>\nstruct detail::SymbolOf<" << type << "> {\n  static " << specifier
        << (code_ != nullptr ? " Observed symbol([[maybe_unused]] const " : " Symbol symbol(const ")
        << type << (has_members_ ? "& message) {\n" : "&) {\n");
    if (code_ == nullptr) {
      write_event(out);
      out << "    return static_cast<Symbol>(gt::v2::detail::classify(detail::classifier, "
             "event));\n";
    } else if (symbols_.size() == 1 && label_.empty() && message_.except.empty()) {
      // All the message's events have the same symbol, so none needs to be classified.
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
  bool reads(EventPart::Kind kind) const {
    const auto is_of_kind = [&](ExprId leaf) { return code_->event_part(leaf).kind == kind; };
    return code_ != nullptr && llvm::any_of(symbols_, [&](SymbolId symbol) {
             return llvm::any_of(code_->parts(symbol), is_of_kind);
           });
  }

  std::string first_label() const { return sized_literal(message_.labels.front().text); }
  std::string name_of(RoleId role) const { return sized_literal(protocol_.roles[role].name); }

  void write_event(llvm::raw_ostream& out) const {
    out << "    const gt::v2::Field fields[] = {\n";
    for (const FieldPattern& field : message_.fields) {
      const auto* literal = std::get_if<Literal>(&field.accepts.front());
      out << "        {" << sized_literal(field.name) << ", "
          << (literal != nullptr ? value_expression(*literal) : "message." + fields_.at(&field))
          << "},\n";
    }
    out << "    };\n    gt::v2::Event event{"
        << (label_.empty() ? first_label() : "message." + label_)
        << "};\n    event.fields = fields;\n";
    if (message_.from) out << "    event.from = " << name_of(*message_.from) << ";\n";
    if (!sender_.empty()) out << "    event.from = message." << sender_ << ";\n";
    if (!receiver_.empty()) out << "    event.to = message." << receiver_ << ";\n";
    if (message_.performative)
      out << "    event.performative = " << sized_literal(*message_.performative) << ";\n";
    if (message_.to.empty()) return;
    std::set<std::string_view> receivers;  // sorted, they are read in linear time
    for (const RoleId role : message_.to) receivers.insert(protocol_.roles[role].name);
    out << "    const std::string_view receivers[] = {"
        << llvm::join(llvm::map_range(receivers, sized_literal), ", ")
        << "};\n    event.receivers = receivers;\n";
  }

  /// The code for one part of the event that the struct stands for. The message must have only one
  /// symbol, which implies that it lists every field that is read.
  std::string value_of(const EventPart& part) const {
    if (part.kind == EventPart::Kind::sender)
      return message_.from ? name_of(*message_.from) : "message." + sender_;
    if (part.kind == EventPart::Kind::receiver && !receiver_.empty()) return "message." + receiver_;
    if (part.kind == EventPart::Kind::receiver)
      return message_.to.size() == 1 ? name_of(message_.to.front()) : "{}";

    const FieldPattern& field = *std::ranges::find(message_.fields, part.name, &FieldPattern::name);
    if (const auto* literal = std::get_if<Literal>(&field.accepts.front()))
      return value_expression(to_literal(to_value(*literal), part.type));
    const std::string value = "message." + fields_.at(&field);
    const bool widens = std::get<FieldType>(field.accepts.front()) != part.type;
    return widens ? concat("static_cast<double>(", value, ")") : value;
  }

  const Protocol& protocol_;
  const Message& message_;
  llvm::ArrayRef<SymbolId> symbols_;
  const DataCode* code_;
  /// The names of the members. Each of the last three is empty if there is no such member.
  std::map<const FieldPattern*, std::string> fields_;
  std::string label_;
  std::string sender_;
  std::string receiver_;
  bool has_members_ = false;
};

/// Writes the `step` and `allows` that take a struct, in the body of Monitor. Each is one template
/// with a specialisation for each struct. Overloads would do the same, but a compiler tries each of
/// them at every call, which takes it 13 s for a thousand messages.
void write_struct_steps(llvm::raw_ostream& out, std::string_view specifier, bool is_timed) {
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
        << "    return Self(*this).step(message" << argument << ");\n  }\n";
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
    if (protocol.messages[id].fields.empty()) continue;
    const MessageStruct each(vocabulary, id, code);
    each.write(structs, *name);
    // The name is fully qualified, since a struct may share its name with a member of Monitor.
    each.write_symbol_of(definitions, concat("::", name_space, "::", *name++), specifier);
  }
  structs << "namespace detail {\ntemplate <class Message>\nstruct SymbolOf {};\n}\n\n";
  write_struct_steps(declarations, specifier, is_timed(protocol));
}

}  // namespace gtc::cpp

#include "backends/cpp/data/message_structs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <set>
#include <utility>

#include "backends/cpp/literals.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

bool has_one_label(const Message& message) {
  return message.labels.size() == 1 && !message.labels.front().is_prefix;
}

}  // namespace

MessageStructs::MessageStructs(const Protocol& protocol, const Alphabet& alphabet,
                               const DataCode* code, const ScopeNames& names,
                               std::string name_space, std::string_view specifier)
    : protocol_(protocol), code_(code), name_space_(std::move(name_space)), specifier_(specifier) {
  for (const MessageId id : protocol.messages.ids()) {
    const Message& message = protocol.messages[id];
    if (message.fields.empty()) continue;
    std::vector<std::string> members;
    for (const FieldPattern& field : message.fields) {
      if (std::holds_alternative<FieldType>(field.accepts)) members.push_back(field.name);
    }
    if (!has_one_label(message)) members.emplace_back("label");
    const auto& symbols = alphabet.symbols_of[id];
    const auto reads = [&](EventPart::Kind kind) {
      const auto is_of_kind = [&](ExprId leaf) { return code->event_part(leaf).kind == kind; };
      return code != nullptr && llvm::any_of(symbols, [&](SymbolId symbol) {
               return llvm::any_of(code->parts(symbol), is_of_kind);
             });
    };
    const bool has_sender = !message.from && reads(EventPart::Kind::sender);
    const bool has_receiver = message.to.empty() && reads(EventPart::Kind::receiver);
    if (has_sender) members.emplace_back("sender");
    if (has_receiver) members.emplace_back("receiver");
    const bool is_certain =
        code != nullptr && symbols.size() == 1 && has_one_label(message) && message.except.empty();
    structs_.push_back({&message, names.structs[structs_.size()], identifiers(members), has_sender,
                        has_receiver, is_certain ? std::optional(symbols.front()) : std::nullopt});
  }
}

std::string MessageStructs::type(const Struct& each) const {
  return concat("::", name_space_, "::", each.name);
}

void MessageStructs::write_structs(llvm::raw_ostream& out) const {
  for (const Struct& each : structs_) {
    out << comment_lines("///", each.message->description) << "/// "
        << comment(to_text(protocol_, *each.message)) << "\nstruct " << each.name << " {\n";
    auto member = each.members.begin();
    for (const FieldPattern& field : each.message->fields) {
      if (const auto* type = std::get_if<FieldType>(&field.accepts)) {
        out << "  " << cpp_type(*type) << ' ' << *member++ << " = {};\n";
      }
    }
    if (!has_one_label(*each.message)) {
      out << "  std::string_view " << *member++ << " = "
          << sized_literal(each.message->labels.front().text) << ";\n";
    }
    for (; member != each.members.end(); ++member)
      out << "  std::string_view " << *member << " = {};\n";
    out << "};\n\n";
  }
  if (!structs_.empty())
    out << "namespace detail {\ntemplate <class Message>\nstruct SymbolOf {};\n}\n\n";
}

// One template with a specialisation for each struct. Overloads would do the same, but a compiler
// tries each of them at every call, which takes it 13 s for a thousand messages.
void MessageStructs::write_declarations(llvm::raw_ostream& out) const {
  if (structs_.empty()) return;
  // `Self` delays the copy of the monitor until the state's type is complete.
  const char* head =
      "  template <class Message, class = decltype(&detail::SymbolOf<Message>::symbol), class Self "
      "= "
      "Monitor>\n  ";
  out << "\n  /// The same for one of the structs above: the event of that message with those "
         "values.\n";
  const auto write_pair = [&](const char* parameter, const char* argument) {
    out << head << specifier_ << " auto step(const Message& message" << parameter << ") {\n"
        << "    return step(detail::SymbolOf<Message>::symbol(message)" << argument << ");\n  }\n"
        << head << "[[nodiscard]] " << specifier_ << " bool allows(const Message& message"
        << parameter << ") const {\n"
        << "    return Self(*this).step(message" << argument << ");\n  }\n";
  };
  write_pair("", "");
  if (!protocol_.timers.empty()) write_pair(", const gt::v2::Time& now", ", now");
}

void MessageStructs::write_event(llvm::raw_ostream& out, const Struct& each) const {
  const Message& message = *each.message;
  out << "    const gt::v2::Field fields[] = {\n";
  auto member = each.members.begin();
  for (const FieldPattern& field : message.fields) {
    const auto* literal = std::get_if<Literal>(&field.accepts);
    out << "        {" << sized_literal(field.name) << ", "
        << (literal != nullptr ? value_expression(*literal) : "message." + *member++) << "},\n";
  }
  out << "    };\n    gt::v2::Event event{"
      << (has_one_label(message) ? sized_literal(message.labels.front().text)
                                 : "message." + each.label())
      << "};\n    event.fields = fields;\n";
  if (message.from)
    out << "    event.from = " << sized_literal(protocol_.roles[*message.from].name) << ";\n";
  if (each.has_sender) out << "    event.from = message." << each.sender() << ";\n";
  if (each.has_receiver) out << "    event.to = message." << each.members.back() << ";\n";
  if (message.performative)
    out << "    event.performative = " << sized_literal(*message.performative) << ";\n";
  if (message.to.empty()) return;
  std::set<std::string_view> receivers;  // sorted, they are read in linear time
  for (const RoleId role : message.to) receivers.insert(protocol_.roles[role].name);
  out << "    const std::string_view receivers[] = {"
      << llvm::join(llvm::map_range(receivers, sized_literal), ", ")
      << "};\n    event.receivers = receivers;\n";
}

/// The code for one part of the event that a struct stands for. The struct must have a `symbol`,
/// which implies that its message lists every field that is read.
std::string MessageStructs::value_of(const Struct& each, const EventPart& part) const {
  const Message& message = *each.message;
  const auto name_of = [&](RoleId role) { return sized_literal(protocol_.roles[role].name); };
  if (part.kind == EventPart::Kind::sender)
    return message.from ? name_of(*message.from) : "message." + each.sender();
  if (part.kind == EventPart::Kind::receiver && each.has_receiver)
    return "message." + each.members.back();
  if (part.kind == EventPart::Kind::receiver)
    return message.to.size() == 1 ? name_of(message.to.front()) : "{}";

  auto member = each.members.begin();
  const auto* field = message.fields.data();
  for (; field->name != part.name; ++field)
    member += std::holds_alternative<FieldType>(field->accepts) ? 1 : 0;
  if (const auto* literal = std::get_if<Literal>(&field->accepts))
    return value_expression(to_literal(to_value(*literal), part.type));
  const bool widens = std::get<FieldType>(field->accepts) != part.type;
  return widens ? concat("static_cast<double>(message.", *member, ")") : "message." + *member;
}

void MessageStructs::write_definitions(llvm::raw_ostream& out) const {
  for (const Struct& each : structs_) {
    out << "\ntemplate <>\nstruct detail::SymbolOf<" << type(each) << "> {\n  static " << specifier_
        << (code_ != nullptr ? " Observed symbol([[maybe_unused]] const " : " Symbol symbol(const ")
        << type(each) << (each.members.empty() ? "&) {\n" : "& message) {\n");
    if (each.symbol) {
      out << "    Observed event{static_cast<Symbol>(" << index(*each.symbol) << "), true};\n";
      for (const ExprId leaf : code_->parts(*each.symbol)) {
        const EventPart& part = code_->event_part(leaf);
        out << "    event." << code_->member(leaf) << " = " << value_of(each, part) << ";\n";
      }
      out << "    return event;\n";
    } else {
      write_event(out, each);
      out << (code_ != nullptr
                  ? "    return observe(event);\n"
                  : "    return static_cast<Symbol>(gt::v2::detail::classify(detail::classifier, "
                    "event));\n");
    }
    out << "  }\n};\n";
  }
}

}  // namespace gtc::cpp

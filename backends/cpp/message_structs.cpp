#include "backends/cpp/message_structs.h"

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

MessageStructs::MessageStructs(const Protocol& protocol, const ScopeNames& names,
                               std::string name_space, std::string_view specifier)
    : protocol_(protocol), name_space_(std::move(name_space)), specifier_(specifier) {
  for (const Message& message : protocol.messages) {
    if (message.fields.empty()) continue;
    std::vector<std::string> members;
    for (const FieldPattern& field : message.fields) {
      if (std::holds_alternative<FieldType>(field.accepts)) members.push_back(field.name);
    }
    if (!has_one_label(message)) members.emplace_back("label");
    structs_.push_back({&message, names.structs[structs_.size()], identifiers(members)});
  }
}

std::string MessageStructs::type(const Struct& each) const {
  return concat("::", name_space_, "::", each.name);
}

void MessageStructs::write_structs(llvm::raw_ostream& out) const {
  constexpr std::array types{"bool", "std::int64_t", "double", "std::string_view"};
  for (const Struct& each : structs_) {
    out << comment_lines("///", each.message->description) << "/// "
        << comment(to_text(protocol_, *each.message)) << "\nstruct " << each.name << " {\n";
    auto member = each.members.begin();
    for (const FieldPattern& field : each.message->fields) {
      if (const auto* type = std::get_if<FieldType>(&field.accepts)) {
        out << "  " << types.at(static_cast<std::size_t>(*type)) << ' ' << *member++ << " = {};\n";
      }
    }
    if (!has_one_label(*each.message)) {
      out << "  std::string_view " << *member << " = "
          << sized_literal(each.message->labels.front().text) << ";\n";
    }
    out << "};\n\n";
  }
  if (!structs_.empty())
    out << "namespace detail {\ntemplate <class Message>\nstruct Sender {};\n}\n\n";
}

// One template with a specialisation for each struct. Overloads would do the same, but a compiler
// tries each of them at every call, which takes it 13 s for a thousand messages.
void MessageStructs::write_declarations(llvm::raw_ostream& out) const {
  if (structs_.empty()) return;
  const char* head =
      "  template <class Message, class = decltype(&detail::Sender<Message>::symbol)>\n  ";
  out << "\n  /// The same for one of the structs above: the event of that message with those "
         "values.\n";
  const auto write_pair = [&](const char* parameter, const char* argument) {
    out << head << specifier_ << " auto step(const Message& message" << parameter << ") {\n"
        << "    return step(detail::Sender<Message>::symbol(message)" << argument << ");\n  }\n"
        << head << "[[nodiscard]] " << specifier_ << " bool allows(const Message& message"
        << parameter << ") const {\n"
        << "    return allows(detail::Sender<Message>::symbol(message)" << argument << ");\n  }\n";
  };
  write_pair("", "");
  if (!protocol_.timers.empty()) write_pair(", const gt::v1::Time& now", ", now");
}

void MessageStructs::write_event(llvm::raw_ostream& out, const Struct& each) const {
  const Message& message = *each.message;
  out << "    const gt::v1::Field fields[] = {\n";
  auto member = each.members.begin();
  for (const FieldPattern& field : message.fields) {
    const auto* literal = std::get_if<Literal>(&field.accepts);
    out << "        {" << sized_literal(field.name) << ", "
        << (literal != nullptr ? value_expression(*literal) : "message." + *member++) << "},\n";
  }
  out << "    };\n    gt::v1::Event event{"
      << (has_one_label(message) ? sized_literal(message.labels.front().text)
                                 : "message." + *member)
      << "};\n    event.fields = fields;\n";
  if (message.from)
    out << "    event.from = " << sized_literal(protocol_.roles[*message.from].name) << ";\n";
  if (message.performative)
    out << "    event.performative = " << sized_literal(*message.performative) << ";\n";
  if (message.to.empty()) return;
  std::set<std::string_view> receivers;  // sorted, they are read in linear time
  for (const RoleId role : message.to) receivers.insert(protocol_.roles[role].name);
  out << "    const std::string_view receivers[] = {"
      << llvm::join(llvm::map_range(receivers, sized_literal), ", ")
      << "};\n    event.receivers = receivers;\n";
}

void MessageStructs::write_definitions(llvm::raw_ostream& out) const {
  for (const Struct& each : structs_) {
    out << "\ntemplate <>\nstruct detail::Sender<" << type(each) << "> {\n  static " << specifier_
        << " Symbol symbol(const " << type(each)
        << (each.members.empty() ? "&) {\n" : "& message) {\n");
    write_event(out, each);
    out << "    return static_cast<Symbol>(gt::v1::detail::classify(detail::classifier, event));\n "
           " }\n};\n";
  }
}

}  // namespace gtc::cpp

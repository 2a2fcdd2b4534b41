#include "backends/cpp/message_structs.h"

#include <array>
#include <utility>

#include "backends/cpp/literals.h"
#include "backends/cpp/names.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

bool has_one_label(const Message& message) {
  return message.labels.size() == 1 && !message.labels.front().is_prefix;
}

}  // namespace

MessageStructs::MessageStructs(const Protocol& protocol, std::string name_space)
    : protocol_(protocol), name_space_(std::move(name_space)) {
  std::vector<std::string> wanted;
  for (const Message& message : protocol.messages) {
    if (message.fields.empty()) continue;
    std::vector<std::string> members;
    for (const FieldPattern& field : message.fields) {
      if (std::holds_alternative<FieldType>(field.accepts)) members.push_back(field.name);
    }
    if (!has_one_label(message)) members.emplace_back("label");
    structs_.push_back({&message, "", identifiers(members)});
    wanted.push_back(message.name);
  }
  const std::vector<std::string> names =
      identifiers(wanted, {"Monitor", "Symbol", "name", "detail", "gt", "std"});
  for (std::size_t i = 0; i < names.size(); ++i) structs_[i].name = names[i];
}

std::string MessageStructs::type(const Struct& each) const {
  return concat("::", name_space_, "::", each.name);
}

void MessageStructs::write_structs(llvm::raw_ostream& out) const {
  constexpr std::array types{"bool", "std::int64_t", "double", "std::string_view"};
  for (const Struct& each : structs_) {
    out << "/// " << comment(to_text(protocol_, *each.message)) << "\nstruct " << each.name
        << " {\n";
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
}

void MessageStructs::write_declarations(llvm::raw_ostream& out) const {
  if (structs_.empty()) return;
  out << "\n  /// The same for the event that a message makes with these values of its fields.\n";
  for (const Struct& each : structs_) {
    out << "  constexpr gt::v1::Verdict step(const " << type(each) << "& message);\n"
        << "  [[nodiscard]] constexpr bool allows(const " << type(each) << "& message) const;\n";
  }
}

void MessageStructs::write_event(llvm::raw_ostream& out, const Struct& each) const {
  const Message& message = *each.message;
  out << "  const gt::v1::Field fields[] = {\n";
  auto member = each.members.begin();
  for (const FieldPattern& field : message.fields) {
    const auto* literal = std::get_if<Literal>(&field.accepts);
    out << "      {" << sized_literal(field.name) << ", "
        << (literal != nullptr ? value_expression(*literal) : "message." + *member++) << "},\n";
  }
  out << "  };\n  gt::v1::Event event{"
      << (has_one_label(message) ? sized_literal(message.labels.front().text)
                                 : "message." + *member)
      << "};\n  event.fields = fields;\n";
  if (message.from)
    out << "  event.from = " << sized_literal(protocol_.roles[*message.from].name) << ";\n";
  if (message.performative)
    out << "  event.performative = " << sized_literal(*message.performative) << ";\n";
  if (message.to.empty()) return;
  out << "  const std::string_view receivers[] = {";
  for (const RoleId role : message.to) {
    out << (role == message.to.front() ? "" : ", ") << sized_literal(protocol_.roles[role].name);
  }
  out << "};\n  event.receivers = receivers;\n";
}

void MessageStructs::write_definitions(llvm::raw_ostream& out) const {
  for (const Struct& each : structs_) {
    out << "\nconstexpr gt::v1::Verdict Monitor::step(const " << type(each)
        << (each.members.empty() ? "&) {\n" : "& message) {\n");
    write_event(out, each);
    out << "  return step(event);\n}\n\n"
        << "constexpr bool Monitor::allows(const " << type(each) << "& message) const {\n"
        << "  return Monitor(*this).step(message);\n}\n";
  }
}

}  // namespace gtc::cpp

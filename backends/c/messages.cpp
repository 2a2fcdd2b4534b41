// Fills in what is observed of an event, and the function that each message with fields has.
#include <llvm/ADT/STLExtras.h>

#include "backends/c/source.h"
#include "backends/cpp/data/message_members.h"
#include "backends/cpp/names.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"

namespace gtc::c {
namespace {

using Kind = EventPart::Kind;

/// The code that reads a part from the gt_event `whole`.
std::string read_part(Source& source, const EventPart& part) {
  if (part.kind == Kind::sender) return "whole->from";
  if (part.kind == Kind::receiver) return "gt_only_receiver(whole)";
  if (part.kind == Kind::receivers) return "gt_receivers_of(whole)";
  if (part.kind == Kind::symbol) return "event.symbol";
  const std::string value = concat("gt_field_of(whole, ", source.text(part.name), ")");
  if (part.kind == Kind::has_field) return value + "->type != GT_ABSENT";
  if (part.kind == Kind::has_integer) return value + "->type == GT_INTEGER";
  if (part.kind == Kind::items) return concat("gt_items_of(", value, ")");
  if (part.type == FieldType::boolean) return concat("gt_as_integer(", value, ") != 0");
  return concat("gt_as_", llvm::StringRef(type_enumerator(part.type)).substr(3).lower(), "(", value,
                ")");
}

void fill_observed(Source& source) {
  llvm::raw_ostream& parts = source.holes.stream("parts");
  llvm::raw_ostream& out = source.holes.stream("observations");
  if (source.code == nullptr) return;
  for (const PartId id : source.expressions.parts()) {
    const EventPart& part = source.expressions[id];
    parts << "  " << (cpp::is_array_part(part) ? "gt_items" : c_type(part.type)) << ' '
          << source.member(id) << ";\n";
  }
  out << "  switch (event.symbol) {\n";
  for (const auto& [leaves, labels] : source.code->cases_by_parts()) {
    out << labels;
    for (const ExprId leaf : leaves) {
      out << "      event." << source.part_member(leaf) << " = "
          << read_part(source, source.code->event_part(leaf)) << ";\n";
    }
    out << "      break;\n";
  }
  out << "    default: break;\n  }\n";
}

/// The function that takes an event of one message, with a parameter for each member.
class MessageFunction : cpp::MessageMembers {
 public:
  MessageFunction(Source& source, MessageId id)
      : MessageMembers(source.plan.dfa, id, source.code), source_(source) {
    for (auto& [field, member] : fields_)
      add(member, is_scalar(*field) ? c_type(*common_type(*field)) : "gt_value");
    for (std::string* member : {&label_, &sender_, &receiver_}) {
      if (!member->empty()) add(*member, "gt_text");
    }
    if (receivers_.empty()) return;
    add(receivers_, "const gt_text*");
    parameters_ += ", size_t receiver_count";
  }

  std::string signature(const std::string& name) const {
    return concat("gt_reason ", source_.prefix, "_step_", name, "(", source_.prefix, "_monitor* m",
                  parameters_, is_timed(protocol_) ? ", int64_t now)" : ")");
  }

  std::string body() {
    const bool is_direct =
        has_one_symbol() && (code_ == nullptr || is_read_directly()) &&
        llvm::all_of(llvm::make_first_range(fields_),
                     [](const FieldPattern* field) { return is_scalar(*field); });
    return concat(is_direct ? direct_event() : whole_event(), "  return ", source_.detail("step"),
                  "(m, event", is_timed(protocol_) ? ", now" : "", ");\n");
  }

 private:
  /// Any other field is a gt_value.
  static bool is_scalar(const FieldPattern& field) {
    return common_type(field) && !field.array && !field.is_optional;
  }

  /// With `its_` in front, no name of a spec can hide one of C, of the runtime or of the function.
  void add(std::string& member, std::string_view type) {
    member = "its_" + member;
    parameters_ += concat(", ", type, " ", member);
    uses_ += ", (void)" + member;
  }

  std::string name_of(RoleId role) { return source_.text(protocol_.roles[role].name); }

  std::string direct_event() {
    std::string text =
        concat("  (void)m", uses_, ";\n  const ", source_.detail("observed"),
               " event = {.symbol = ", index(symbols_.front()), ", .is_given = true");
    if (code_ == nullptr) return text + "};\n";
    for (const ExprId leaf : code_->parts(symbols_.front()))
      text +=
          concat(",\n      .", source_.part_member(leaf), " = ", value_of(code_->event_part(leaf)));
    return text + "};\n";
  }

  std::string value_of(const EventPart& part) {
    if (part.kind == Kind::sender) return message_.from ? name_of(*message_.from) : sender_;
    if (part.kind == Kind::receiver && !receiver_.empty()) return receiver_;
    if (part.kind == Kind::receiver)
      return message_.to.size() == 1 ? name_of(message_.to.front()) : source_.text("");
    if (part.kind == Kind::has_field) return "true";
    const FieldPattern& field = *field_named(message_, part.name);
    const Literal* fixed = fixed_value(field);
    if (fixed != nullptr) return source_.literal(to_literal(to_value(*fixed), part.type));
    return concat(part.type == FieldType::floating ? "(double)" : "", fields_.at(&field));
  }

  std::string field_value(const FieldPattern& field) {
    if (const Literal* fixed = fixed_value(field))
      return as_value(type_of_literal(*fixed), source_.literal(*fixed));
    return is_scalar(field) ? as_value(*common_type(field), fields_.at(&field))
                            : fields_.at(&field);
  }

  /// The arrays are declared in the function, since what is observed may point into them.
  std::string whole_event() {
    std::string arrays;
    std::string members =
        ".label = " + (label_.empty() ? source_.text(message_.labels.front().text) : label_);
    const auto add_array = [&](const char* type, const char* name,
                               const std::vector<std::string>& items) {
      if (items.empty()) return;
      arrays += concat("  const ", type, " ", name, "s[] = {", llvm::join(items, ", "), "};\n");
      members += concat(", .", name, "s = ", name, "s, .", name, "_count = ", items.size());
    };
    add_array("gt_field", "field", texts_of(message_.fields, [&](const FieldPattern& field) {
                return concat("{", source_.text(field.name), ", ", field_value(field), "}");
              }));
    add_array("gt_text", "receiver",
              texts_of(message_.to, [&](RoleId role) { return name_of(role); }));
    if (message_.from) members += ", .from = " + name_of(*message_.from);
    if (!sender_.empty()) members += ", .from = " + sender_;
    if (!receiver_.empty()) members += ", .to = " + receiver_;
    if (message_.performative)
      members += ", .performative = " + source_.text(*message_.performative);
    if (!receivers_.empty())
      members += concat(", .receivers = ", receivers_, ", .receiver_count = receiver_count");
    return concat(arrays, "  const gt_event whole = {", members, "};\n  const ",
                  source_.detail("observed"), " event = ", source_.detail("observe"),
                  "(&whole);\n");
  }

  Source& source_;
  std::string parameters_;
  std::string uses_;
};

}  // namespace

void fill_messages(Source& source) {
  fill_observed(source);
  llvm::raw_ostream& declarations = source.holes.stream("message_declarations");
  llvm::raw_ostream& definitions = source.holes.stream("message_definitions");
  std::vector<MessageId> ids;
  for (const MessageId id : source.protocol.messages.ids()) {
    if (cpp::has_struct(source.protocol.messages[id])) ids.push_back(id);
  }
  const std::vector<std::string> names = cpp::identifiers(
      texts_of(ids, [&](MessageId id) { return source.protocol.messages[id].name; }), {"event"});
  for (const auto& [id, name] : llvm::zip(ids, names)) {
    const Message& message = source.protocol.messages[id];
    MessageFunction function(source, id);
    declarations << '\n'
                 << cpp::comment_lines("///", message.description) << "/// "
                 << cpp::comment(to_text(source.protocol, message)) << "\nstatic inline "
                 << function.signature(name) << ";\n";
    definitions << "\nGT_HOT " << function.signature(name) << " {\n" << function.body() << "}\n";
  }
}

}  // namespace gtc::c

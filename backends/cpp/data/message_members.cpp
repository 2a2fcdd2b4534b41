#include "backends/cpp/data/message_members.h"

#include <llvm/ADT/STLExtras.h>

#include "backends/cpp/names.h"
#include "compiler/model/structure.h"

namespace gtc::cpp {
namespace {

using Kind = EventPart::Kind;

/// Whether the field matches whatever its member holds, and is a scalar.
bool always_matches(const FieldPattern& field) {
  return fixed_value(field) != nullptr ||
         (!field.array && field.accepts.size() == 1 &&
          std::holds_alternative<FieldType>(field.accepts.front()));
}

}  // namespace

MessageMembers::MessageMembers(const Vocabulary& vocabulary, MessageId id, const DataCode* code)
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
    if (fixed_value(field) == nullptr) add(field.name, fields_[&field]);
  }
  if (!has_one_label(message_)) add("label", label_);
  const auto add_agent = [&](Kind place, const char* name, std::string& member) {
    const std::optional<KeyId> key = role_key(message_, place);
    if (key || reads(place)) add(key ? protocol_.keys[*key].name : name, member);
  };
  if (!message_.from) add_agent(Kind::sender, "sender", sender_);
  if (message_.to.empty()) add_agent(Kind::receiver, "receiver", receiver_);
  if (message_.to.empty() && !role_key(message_, Kind::receiver) && reads(Kind::receivers))
    add("receivers", receivers_);
  const std::vector<std::string> names = identifiers(wanted);
  for (const auto& [member, name] : llvm::zip(members, names)) *member = name;
  has_members_ = !names.empty();
}

bool MessageMembers::reads(Kind kind) const {
  const auto is_of_kind = [&](ExprId leaf) { return code_->event_part(leaf).kind == kind; };
  return code_ != nullptr && llvm::any_of(symbols_, [&](SymbolId symbol) {
           return llvm::any_of(code_->parts(symbol), is_of_kind);
         });
}

bool MessageMembers::has_one_symbol() const {
  return symbols_.size() == 1 && label_.empty() && message_.except.empty() &&
         !role_key(message_, Kind::sender) && !role_key(message_, Kind::receiver) &&
         llvm::all_of(message_.fields, always_matches);
}

bool MessageMembers::is_read_directly() const {
  if (!has_one_symbol()) return false;
  return llvm::all_of(code_->parts(symbols_.front()), [&](ExprId leaf) {
    const EventPart& part = code_->event_part(leaf);
    if (part.kind == Kind::sender || part.kind == Kind::receiver) return true;
    const FieldPattern* field = field_named(message_, part.name);
    if (field == nullptr || part.kind != Kind::field)
      return field != nullptr && part.kind == Kind::has_field;
    if (const Literal* fixed = fixed_value(*field)) return is_of_type(to_value(*fixed), part.type);
    const FieldType type = type_of(field->accepts.front());
    return type == part.type || (type == FieldType::integer && part.type == FieldType::floating);
  });
}

}  // namespace gtc::cpp

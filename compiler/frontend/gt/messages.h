// Reads messages, both those that are declared and those that are written inline in a type.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <vector>

#include "compiler/frontend/gt/data/effects.h"

namespace gtc::gt_frontend {

/// Fills in the patterns, conditions and assignments of the protocol's messages.
class MessageReader : Reader {
 public:
  MessageReader(const Reader& base, FormulaReader& formulas)
      : Reader(base), effects_(base, formulas) {}

  /// Fills in a message that the scope has declared.
  void read(MessageId id, const tree::Message& declaration);

  /// The term for an inline message, or nothing in a trial. Inline messages that differ only in
  /// `where` and `do` share one Message.
  std::optional<Term> inlined(const tree::Pattern& pattern, Span span);

  /// Names the inline messages, and checks the uses of `except`. Call it after every message is
  /// read.
  void finish();

 private:
  void fill(Message& message, const tree::Pattern& pattern);
  void add_fields(Message& message, const tree::Pattern& pattern);
  void add_field(Message& message, const tree::Field& field, const std::string& name);
  void add_key_field(Message& message, const tree::Field& field, const std::string& name,
                     KeyId key);
  void add_mention(Message& message, const Mention& mention, Span span);
  bool add_role_key(Message& message, const tree::Role& role, EventPart::Kind place);
  std::optional<RoleId> sender(const tree::Role& role);
  std::vector<RoleId> receivers(const tree::Pattern& pattern);
  void shorten_inline_names();
  void check_except_cycles();
  void check_excepted_conditions(const Message& message);

  EffectReader effects_;
  /// The inline messages, keyed by their text with receivers and fields in a canonical order.
  llvm::StringMap<MessageId> inlined_;
};

}  // namespace gtc::gt_frontend

// What messages ask of events, whether they are declared or inline.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <vector>

#include "compiler/frontend/gt/scope.h"

namespace gtc::gt_frontend {

class MessageReader {
 public:
  MessageReader(Context& context, Numbers& numbers, Roles& roles, Scope& scope, Protocol& protocol)
      : context_(context), numbers_(numbers), roles_(roles), scope_(scope), protocol_(protocol) {}

  /// Fills in a message that the scope has declared.
  void read(MessageId id, const tree::Message& declaration);

  /// Inline messages that ask the same are one. Gives nothing in a trial.
  std::optional<MessageId> inlined(const tree::Pattern& pattern, Span span);

  /// Call once every message is read.
  void finish();

 private:
  void fill(Message& message, const tree::Pattern& pattern);
  std::vector<FieldPattern> fields(const tree::Pattern& pattern);
  std::optional<RoleId> sender(const tree::Role& role);
  std::vector<RoleId> receivers(const tree::Pattern& pattern);
  void shorten_inline_names();
  void check_except_cycles();

  Context& context_;
  Numbers& numbers_;
  Roles& roles_;
  Scope& scope_;
  Protocol& protocol_;
  /// By their text, with receivers and fields in a fixed order.
  llvm::StringMap<MessageId> inlined_;
};

}  // namespace gtc::gt_frontend

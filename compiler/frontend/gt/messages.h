// Message and constraint declarations, from parse trees to the model.
#pragma once

#include <optional>

#include "compiler/frontend/gt/scope.h"

namespace gtc::gt_frontend {

class MessageReader {
 public:
  MessageReader(const Syntax& syntax, Scope& scope, Protocol& protocol, Diagnostics& diagnostics)
      : syntax_(syntax), scope_(scope), protocol_(protocol), diagnostics_(diagnostics) {}

  /// Fills in a message that the scope has declared.
  void read(MessageId id, GtParser::MessageContext* node);
  void read(GtParser::ConstraintContext* node);

  /// Call once every message is read.
  void check_except_cycles();

 private:
  LabelPattern label(GtParser::LabelContext* node);
  std::vector<FieldPattern> fields(GtParser::MessageContext* node);
  FieldType field_type(GtParser::NameContext* node);
  Literal literal(GtParser::LiteralContext* node);
  std::vector<RoleId> receivers(GtParser::ReceiversContext* node);
  std::vector<MessageId> message_set(GtParser::NamesContext* node);

  Condition condition(GtParser::DisjunctionContext* node, std::optional<MessageId> subject,
                      std::vector<MessageId>& awaited);

  const Syntax& syntax_;
  Scope& scope_;
  Protocol& protocol_;
  Diagnostics& diagnostics_;
};

}  // namespace gtc::gt_frontend

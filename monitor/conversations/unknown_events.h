// Which of the events that match no message `--ignore-unknown` may skip.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <vector>

#include "monitor/engine/role_bindings.h"

namespace gtc::monitor {

/// An event is *foreign* if it differs from each message in its label, its route, its performative,
/// or a value that the message fixes. One that only lacks a part, or has a field of the wrong type,
/// is a faulty event of the spec's own.
class UnknownEvents {
 public:
  UnknownEvents(const Protocol& protocol, const EventClassifier& classifier,
                const RoleBindings& agents);

  /// Whether any message has this label.
  bool knows(std::string_view label) const;
  /// `bound` has the roles of the event's conversation.
  bool is_foreign(const Observation& event, const Bindings& bound) const;

 private:
  bool resembles(const Message& message, bool is_named, const Observation& event,
                 const Bindings& bound) const;

  const Protocol& protocol_;
  const EventClassifier& classifier_;
  const RoleBindings& agents_;
  llvm::StringMap<std::vector<MessageId>> by_label_;
  std::vector<std::pair<std::string_view, MessageId>> by_prefix_;
};

}  // namespace gtc::monitor

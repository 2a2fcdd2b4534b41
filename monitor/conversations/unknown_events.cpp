#include "monitor/conversations/unknown_events.h"

#include <llvm/ADT/STLExtras.h>

namespace gtc::monitor {
namespace {

bool is_number(const gt::Value& value) { return is_of_type(value, FieldType::floating); }

/// Whether the cell is none of the values that the field lists, but has the type of one of them.
bool is_other_value(const Cell& cell, char separator, const FieldPattern& field) {
  const CellReadings values = values_of(cell, separator);
  const auto has_its_type = [&](const FieldPattern::Accepted& accepted) {
    const auto* literal = std::get_if<Literal>(&accepted);
    if (literal == nullptr) return false;
    const gt::Value fixed = to_value(*literal);
    return llvm::any_of(values, [&](const gt::Value& value) {
      return value.type() == fixed.type() || (is_number(value) && is_number(fixed));
    });
  };
  return llvm::any_of(field.accepts, has_its_type) && !accepts_cell(field, cell, separator);
}

}  // namespace

UnknownEvents::UnknownEvents(const Protocol& protocol, const EventClassifier& classifier,
                             const RoleBindings& agents)
    : protocol_(protocol), classifier_(classifier), agents_(agents) {
  for (const MessageId id : protocol.messages.ids()) {
    for (const LabelPattern& label : protocol.messages[id].labels) {
      if (label.is_prefix) {
        by_prefix_.emplace_back(label.text, id);
      } else {
        by_label_[label.text].push_back(id);
      }
    }
  }
}

bool UnknownEvents::knows(std::string_view label) const {
  return by_label_.count(label) > 0 ||
         llvm::any_of(by_prefix_, [&](const auto& each) { return label.starts_with(each.first); });
}

bool UnknownEvents::is_foreign(const Observation& event, const Bindings& bound) const {
  if (const auto named = by_label_.find(event.label); named != by_label_.end()) {
    for (const MessageId id : named->second) {
      if (resembles(protocol_.messages[id], /*is_named=*/true, event, bound)) return false;
    }
  }
  return llvm::none_of(by_prefix_, [&](const auto& each) {
    const auto& [prefix, id] = each;
    return event.label.starts_with(prefix) &&
           resembles(protocol_.messages[id], !prefix.empty(), event, bound);
  });
}

/// Whether nothing in the event contradicts the message, and something points to it. `is_named`
/// says that the label does, which is not so if the message has the wildcard label `_`.
bool UnknownEvents::resembles(const Message& message, bool is_named, const Observation& event,
                              const Bindings& bound) const {
  const Route roles = agents_.roles(event.route, bound);
  const bool has_sender = message.from && !roles.from.empty();
  const bool has_receivers = !message.to.empty() && !roles.to.empty();
  const bool has_performative = message.performative && !event.performative.empty();
  if ((has_sender && !agents_.can_play(roles.from, *message.from, bound)) ||
      (has_receivers && !agents_.can_play(roles.to, message.to, bound)) ||
      (has_performative && event.performative != *message.performative))
    return false;
  const auto plays_role = [&](std::string_view name) {
    return !name.empty() && !agents_.is_outsider(name);
  };
  if ((role_key(message, EventPart::Kind::sender) && plays_role(roles.from)) ||
      (role_key(message, EventPart::Kind::receiver) && llvm::any_of(roles.to, plays_role)))
    return false;
  bool has_field = false;
  for (const FieldPattern& field : message.fields) {
    const Cell& cell = event.record->cells[classifier_.fields().lookup(field.name)];
    if (is_other_value(cell, event.record->separator, field)) return false;
    has_field = has_field || !cell.is_absent();
  }
  return is_named || has_sender || has_receivers || has_performative || has_field;
}

}  // namespace gtc::monitor

#include "compiler/frontend/gt/messages.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

/// In the order of FieldType.
const std::vector<std::string> type_names{"bool", "int", "float", "string"};

void sort_distinct(std::vector<MessageId>& messages) {
  std::ranges::sort(messages);
  messages.erase(std::ranges::unique(messages).begin(), messages.end());
}

Condition joined(Condition::Kind kind, Span span, std::vector<Condition> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  return {.kind = kind, .span = span, .operands = std::move(operands)};
}

template <class Number>
bool parse_number(std::string_view text, Literal& literal) {
  Number number{};
  const bool fits = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  literal = number;
  return fits;
}

}  // namespace

void MessageReader::read(MessageId id, GtParser::MessageContext* node) {
  Message& message = protocol_.messages[id];
  for (GtParser::LabelContext* each : node->label()) message.labels.push_back(label(each));
  if (message.labels.empty()) message.labels.push_back({message.name});
  message.fields = fields(node);
  if (node->sender != nullptr) message.from = scope_.role(node->sender);
  if (node->receivers() != nullptr) message.to = receivers(node->receivers());
  if (node->performative != nullptr)
    message.performative = scope_.nonempty_text(node->performative);
  message.except = message_set(node->names());
}

LabelPattern MessageReader::label(GtParser::LabelContext* node) {
  if (node->word() != nullptr) return {scope_.text(node->word())};
  return {node->ANY() != nullptr ? "" : scope_.text(node->STRING()), /*is_prefix=*/true};
}

std::vector<FieldPattern> MessageReader::fields(GtParser::MessageContext* node) {
  std::vector<FieldPattern> patterns;
  std::map<std::string, Span> places;
  for (GtParser::FieldContext* field : node->field()) {
    const std::string name = scope_.text(field->word());
    const Span place = syntax_.span(field->word());
    if (const auto [first, is_new] = places.try_emplace(name, place); !is_new) {
      scope_.report_duplicate(concat("the field ", ticked(name), " is listed twice"), first->second,
                              place, "remove one of them");
    }
    if (field->literal() != nullptr) {
      patterns.push_back({name, literal(field->literal())});
    } else {
      patterns.push_back({name, field_type(field->name())});
    }
  }
  return patterns;
}

FieldType MessageReader::field_type(GtParser::NameContext* node) {
  const std::string_view name = syntax_.text(node);
  const auto known = std::ranges::find(type_names, name);
  if (known != type_names.end()) return static_cast<FieldType>(known - type_names.begin());
  const std::optional<std::string> meant = closest(name, type_names);
  diagnostics_.report({.code = Code::undefined,
                       .message = concat("there is no field type named ", ticked(name)),
                       .marks = {{syntax_.span(node)}},
                       .help = meant ? concat("did you mean ", ticked(*meant), "?")
                                     : "the types are `int`, `float`, `string` and `bool`; a value "
                                       "follows `=`, as in `dup = true`"});
  return {};
}

Literal MessageReader::literal(GtParser::LiteralContext* node) {
  if (node->STRING() != nullptr) return scope_.text(node->STRING());
  if (node->YES() != nullptr || node->NO() != nullptr) return node->YES() != nullptr;
  const std::string digits = node->getText();
  Literal number;
  if (node->INTEGER() != nullptr ? !parse_number<std::int64_t>(digits, number)
                                 : !parse_number<double>(digits, number)) {
    diagnostics_.report({.code = Code::invalid,
                         .message = "this number is out of range",
                         .marks = {{syntax_.span(node)}},
                         .help = "ints and floats have 64 bits"});
  }
  return number;
}

std::vector<RoleId> MessageReader::receivers(GtParser::ReceiversContext* node) {
  std::vector<RoleId> roles;
  std::map<RoleId, Span> places;
  for (GtParser::WordContext* word : node->word()) {
    const std::optional<RoleId> role = scope_.role(word);
    if (!role) continue;
    roles.push_back(*role);
    if (const auto [first, is_new] = places.try_emplace(*role, syntax_.span(word)); !is_new) {
      scope_.report_duplicate(
          concat("the receiver ", ticked(protocol_.roles[*role].name), " is listed twice"),
          first->second, syntax_.span(word), "remove one of them");
    }
  }
  return roles;
}

std::vector<MessageId> MessageReader::message_set(GtParser::NamesContext* node) {
  std::vector<MessageId> messages;
  if (node == nullptr) return messages;
  for (GtParser::NameContext* name : node->name()) {
    if (const std::optional<MessageId> message = scope_.message(name)) messages.push_back(*message);
  }
  sort_distinct(messages);
  return messages;
}

void MessageReader::check_except_cycles() {
  const Digraph excepts = except_graph(protocol_);
  const std::vector<std::uint32_t> component = components(excepts);
  std::set<std::uint32_t> reported;
  for (std::uint32_t first = 0; first < excepts.size() && diagnostics_.wants(Code::invalid);
       ++first) {
    const auto* next = llvm::find_if(
        excepts[first], [&](std::uint32_t other) { return component[other] == component[first]; });
    if (next == excepts[first].end() || !reported.insert(component[first]).second) continue;
    const Message& message = protocol_.messages[id_at<MessageId>(first)];
    std::vector<std::string> cycle{message.name};
    for (const std::uint32_t each : shortest_path(excepts, *next, first)) {
      cycle.push_back(protocol_.messages[id_at<MessageId>(each)].name);
    }
    diagnostics_.report(
        {.code = Code::invalid,
         .message = concat("the events of ", message.name,
                           " depend on themselves: ", abridged(cycle, 8, " except ")),
         .marks = {{message.span}},
         .help = "remove one `except` from the cycle"});
  }
}

void MessageReader::read(GtParser::ConstraintContext* node) {
  const std::optional<MessageId> subject = scope_.message(node->name());
  std::vector<MessageId> awaited;
  Condition awaits = condition(node->disjunction(), subject, awaited);
  sort_distinct(awaited);
  protocol_.constraints.add({.subject = subject.value_or(MessageId{}),
                             .condition = std::move(awaits),
                             .awaited = std::move(awaited),
                             .since = message_set(node->names()),
                             .initially_unlocked = node->UNLOCKED() != nullptr});
}

Condition MessageReader::condition(GtParser::DisjunctionContext* node,
                                   std::optional<MessageId> subject,
                                   std::vector<MessageId>& awaited) {
  std::vector<Condition> any;
  for (GtParser::ConjunctionContext* conjunction : node->conjunction()) {
    std::vector<Condition> all;
    for (GtParser::AwaitedContext* operand : conjunction->awaited()) {
      if (operand->name() == nullptr) {
        all.push_back(condition(operand->disjunction(), subject, awaited));
        continue;
      }
      const std::optional<MessageId> message = scope_.message(operand->name());
      if (message && message == subject) {
        diagnostics_.report(
            {.code = Code::invalid,
             .message = concat(protocol_.messages[*message].name, " waits for itself"),
             .marks = {{syntax_.span(operand)}},
             .help = "a message clears its own constraints when it fires, so wait for another"});
      }
      awaited.push_back(message.value_or(MessageId{}));
      all.push_back({Condition::Kind::seen, syntax_.span(operand), awaited.back()});
    }
    any.push_back(joined(Condition::Kind::all, syntax_.span(conjunction), std::move(all)));
  }
  return joined(Condition::Kind::any, syntax_.span(node), std::move(any));
}

}  // namespace gtc::gt_frontend

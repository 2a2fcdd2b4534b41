#include "compiler/model/notation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "compiler/model/expression_text.h"
#include "compiler/model/lowering.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using Form = TypeText::Form;

/// The piece's text, in parentheses if its form is looser than `loosest`.
std::string at_most(Form loosest, const TypeText& piece) {
  return piece.form <= loosest ? piece.text : concat("(", piece.text, ")");
}

TypeText alternatives(std::vector<TypeText> pieces, std::string_view separator) {
  if (pieces.empty()) return {"end", Form::atom};
  if (pieces.size() == 1) return std::move(pieces.front());
  const auto operand = [](const TypeText& piece) { return at_most(Form::sequence, piece); };
  return {llvm::join(llvm::map_range(pieces, operand), separator), Form::alternatives};
}

/// Strings in .gt files use JSON's escapes. `${` needs one, since it would start an interpolation.
std::string string_literal(std::string_view text) {
  return llvm::join(llvm::split(concat(llvm::json::Value(valid_utf8(text))), "${"), "\\u0024{");
}

std::string pattern_text(const LabelPattern& label) {
  if (!label.is_prefix) return name_or_string(label.text);
  return label.text.empty() ? "_" : "prefix " + string_literal(label.text);
}

template <class Items, class Write>
std::string joined(const Items& items, std::string_view separator, Write write) {
  return llvm::join(texts_of(items, write), separator);
}

std::string field_text(const Protocol& protocol, const Message& message,
                       const FieldPattern& field) {
  const std::string own = name_or_string(field.name) + (field.is_optional ? "?" : "");
  for (const Mention& mention : message.mentions) {
    if (mention.place != EventPart::Kind::field || mention.field != field.name) continue;
    const std::string& key = protocol.keys[mention.key].name;
    return key == field.name ? own : concat(own, " = ", key);
  }
  const auto accepted_text = [](const FieldPattern::Accepted& each) {
    const auto* type = std::get_if<FieldType>(&each);
    return type != nullptr ? std::string(name(*type)) : to_text(std::get<Literal>(each));
  };
  const std::string accepted = joined(field.accepts, " or ", accepted_text);
  if (field.array) return concat(own, ": ", name(*field.array), "<", accepted, ">");
  const bool has_type =
      !field.accepts.empty() && std::holds_alternative<FieldType>(field.accepts.front());
  return concat(own, has_type ? ": " : " = ", accepted);
}

/// " from worker", if the message has a key in that place.
std::string role_key_text(const Protocol& protocol, const Message& message, EventPart::Kind place) {
  const auto found = std::ranges::find(message.mentions, place, &Mention::place);
  if (found == message.mentions.end()) return "";
  return concat(place == EventPart::Kind::sender ? " from " : " to ",
                protocol.keys[found->key].name);
}

std::string brief(std::string_view text) { return shortened(text, 60); }

}  // namespace

TypeText TypeWriter::spend(TypeText piece) {
  left_ -= std::min(left_, piece.text.size());
  return piece;
}

std::vector<TypeText> TypeWriter::operands(const Term& term) {
  std::vector<TypeText> pieces;
  for (const TermId operand : term.operands) {
    left_ -= std::min<std::size_t>(left_, 2);  // for the operator
    const bool is_last = exhausted();
    pieces.push_back(is_last ? ellipsis() : this->term(operand));
    if (is_last) break;
  }
  return pieces;
}

TypeText TypeWriter::term(TermId id) {
  const Term& term = protocol_.terms[id];
  switch (term.kind) {
    case Term::Kind::message: {
      const Message& message = protocol_.messages[term.message];
      const ActionId action =
          protocol_.lowering ? protocol_.lowering->source_action(term.action) : term.action;
      if (message.action == action) return spend({message.name, Form::message});
      return spend(
          {concat("(", message.name, " ", brief(to_text(protocol_, action)), ")"), Form::message});
    }
    case Term::Kind::guard:
      return spend(
          {concat("[", brief(to_text(protocol_, protocol_.expressions[term.action].guard)), "]"),
           Form::message});
    case Term::Kind::let: {
      const TypeText head = spend(
          {brief(to_text(protocol_, protocol_.expressions[term.action].assignments)), Form::atom});
      return {concat("let ", head.text, " in (", operands(term).front().text, ")"), Form::atom};
    }
    case Term::Kind::reference:
      return spend({protocol_.definitions[term.definition].name, Form::atom});
    case Term::Kind::sequence:
      return sequence(operands(term));
    case Term::Kind::choice:
      return alternatives(operands(term), " + ");
    case Term::Kind::fork:
      return fork(operands(term));
    case Term::Kind::option:
      return {at_most(Form::atom, operands(term).front()) + "?", Form::atom};
    case Term::Kind::star:
      return {at_most(Form::atom, operands(term).front()) + "*", Form::atom};
    case Term::Kind::catching:
      return alternatives(operands(term), " catch ");
    case Term::Kind::each:
      return each(term);
    case Term::Kind::end:
      break;
  }
  return spend({"end", Form::atom});
}

TypeText TypeWriter::each(const Term& outermost) {
  std::string keys = protocol_.keys[outermost.key].name;
  const Term* term = &outermost;
  while (protocol_.terms[term->operands.front()].kind == Term::Kind::each) {
    term = &protocol_.terms[term->operands.front()];
    keys += ", " + protocol_.keys[term->key].name;
  }
  return {concat("each ", keys, " { ", operands(*term).front().text, " }"), Form::atom};
}

TypeText TypeWriter::sequence(std::vector<TypeText> pieces) {
  if (pieces.size() < 2) return fork(std::move(pieces));
  std::string text;
  for (const TypeText& piece : pieces) {
    text += at_most(Form::sequence, piece);
    if (&piece != &pieces.back()) text += piece.form == Form::message ? " : " : " . ";
  }
  return {text, Form::sequence};
}

TypeText TypeWriter::fork(std::vector<TypeText> pieces) {
  return alternatives(std::move(pieces), " | ");
}

TypeText TypeWriter::catching(TypeText body, TypeText handler) {
  return alternatives({std::move(body), std::move(handler)}, " catch ");
}

std::string to_text(const Protocol& protocol, const Condition& condition) {
  if (condition.kind == Condition::Kind::seen) return protocol.messages[condition.message].name;
  const bool is_all = condition.kind == Condition::Kind::all;
  return joined(condition.operands, is_all ? " and " : " or ", [&](const Condition& operand) {
    const std::string text = to_text(protocol, operand);
    return is_all && operand.kind == Condition::Kind::any ? concat("(", text, ")") : text;
  });
}

std::string to_text(const Protocol& protocol, const Message& message) {
  if (message.timer) return to_text(protocol, protocol.timers[*message.timer]);
  const auto pattern = [](const LabelPattern& part) { return pattern_text(part); };
  const auto field = [&](const FieldPattern& each) { return field_text(protocol, message, each); };
  const auto role = [&](RoleId id) { return to_text(protocol.roles[id]); };
  const auto other = [&](MessageId id) { return protocol.messages[id].name; };

  std::string text = joined(message.labels, " or ", pattern);
  if (!message.fields.empty()) text += concat("(", joined(message.fields, ", ", field), ")");
  if (message.from) text += " from " + role(*message.from);
  text += role_key_text(protocol, message, EventPart::Kind::sender);
  text += role_key_text(protocol, message, EventPart::Kind::receiver);
  if (message.to.size() == 1) text += " to " + role(message.to.front());
  if (message.to.size() > 1) text += concat(" to {", joined(message.to, ", ", role), "}");
  if (message.performative) text += " as " + name_or_string(*message.performative);
  if (!message.except.empty()) text += " except " + joined(message.except, ", ", other);
  if (message.action != ActionId::none) text += " " + to_text(protocol, message.action);
  return text;
}

std::string to_text(const Protocol& protocol, const Timer& timer) {
  return concat(timer.timeout ? "" : any_of_text(protocol, timer.answers) + " within ",
                timer.computed_duration ? duration_text(protocol, *timer.computed_duration)
                                        : to_text(timer.duration),
                " after ", any_of_text(protocol, timer.starts));
}

std::string describe_message(const Protocol& protocol, MessageId id) {
  const Message& message = protocol.messages[id];
  const std::string text = to_text(protocol, message);
  const bool is_label = message.labels.size() == 1 && !message.labels.front().is_prefix &&
                        (message.name == message.labels.front().text ||
                         message.name == pattern_text(message.labels.front()));
  return shortened(is_label || text == message.name ? text : concat(message.name, " = ", text),
                   200);
}

std::string any_of_text(const Protocol& protocol, const std::vector<MessageId>& messages) {
  return abridged(texts_of(messages, [&](MessageId id) { return protocol.messages[id].name; }), 6,
                  " or ");
}

std::string to_text(const Role& role) {
  return role.is_member ? role.name : name_or_string(role.name);
}

std::string name_or_string(std::string_view text) {
  const bool is_name =
      !text.empty() && !llvm::isDigit(text.front()) && text != "end" && text != "_" &&
      std::ranges::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  return is_name ? std::string(text) : string_literal(text);
}

std::string to_text(const Literal& literal) {
  if (const auto* truth = std::get_if<bool>(&literal)) return *truth ? "true" : "false";
  if (const auto* integer = std::get_if<std::int64_t>(&literal)) return std::to_string(*integer);
  if (const auto* number = std::get_if<double>(&literal)) return to_text(*number);
  return string_literal(std::get<std::string>(literal));
}

std::string_view name(FieldType type) {
  constexpr std::array names{"bool", "int", "float", "string"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view name(Collection::Kind kind) {
  constexpr std::array names{"set", "map", "list"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string type_text(llvm::ArrayRef<FieldType> columns) {
  const std::string text = joined(columns, ", ", [](FieldType each) { return name(each); });
  return columns.size() == 1 ? text : concat("(", text, ")");
}

std::string type_text(const Collection& collection) {
  const llvm::ArrayRef<FieldType> columns = collection.columns;
  if (collection.kind != Collection::Kind::map)
    return concat(name(collection.kind), "<", type_text(columns), ">");
  return concat("map<", type_text(columns.take_front(collection.key_columns)), ", ",
                type_text(columns.drop_front(collection.key_columns)), ">");
}

std::string with_article(FieldType type) {
  return concat(type == FieldType::integer ? "an " : "a ", name(type));
}

std::string to_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace gtc

#include "compiler/model/notation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "compiler/model/expression_text.h"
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

/// Strings in .gt files use JSON's escapes.
std::string string_literal(std::string_view text) {
  return concat(llvm::json::Value(valid_utf8(text)));
}

std::string pattern_text(const LabelPattern& label) {
  if (!label.is_prefix) return name_or_string(label.text);
  return label.text.empty() ? "_" : "prefix " + string_literal(label.text);
}

std::string pattern_text(const FieldPattern& field) {
  if (const auto* type = std::get_if<FieldType>(&field.accepts.front())) {
    return concat(name_or_string(field.name), ": ", name(*type));
  }
  return concat(name_or_string(field.name), " = ",
                to_text(std::get<Literal>(field.accepts.front())));
}

template <class Items, class Write>
std::string joined(const Items& items, std::string_view separator, Write write) {
  return llvm::join(texts_of(items, write), separator);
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
    case Term::Kind::message:
      if (const Message& message = protocol_.messages[term.message]; message.action != term.action)
        return spend({concat("(", message.name, " ", brief(to_text(protocol_, term.action)), ")"),
                      Form::message});
      return spend({protocol_.messages[term.message].name, Form::message});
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
      return {
          concat("each ", protocol_.keys[term.key].name, " { ", operands(term).front().text, " }"),
          Form::atom};
    case Term::Kind::end:
      break;
  }
  return spend({"end", Form::atom});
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
  const auto pattern = [](const auto& part) { return pattern_text(part); };
  const auto role = [&](RoleId id) { return to_text(protocol.roles[id]); };
  const auto other = [&](MessageId id) { return protocol.messages[id].name; };

  std::string text = joined(message.labels, " or ", pattern);
  if (!message.fields.empty()) text += concat("(", joined(message.fields, ", ", pattern), ")");
  if (message.from) text += " from " + role(*message.from);
  if (message.to.size() == 1) text += " to " + role(message.to.front());
  if (message.to.size() > 1) text += concat(" to {", joined(message.to, ", ", role), "}");
  if (message.performative) text += " as " + name_or_string(*message.performative);
  if (!message.except.empty()) text += " except " + joined(message.except, ", ", other);
  if (message.action != ActionId::none) text += " " + to_text(protocol, message.action);
  return text;
}

std::string to_text(const Protocol& protocol, const Timer& timer) {
  return concat(timer.timeout ? "" : any_of_text(protocol, timer.answers) + " within ",
                to_text(timer.duration), " after ", any_of_text(protocol, timer.starts));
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

std::string with_article(FieldType type) {
  return concat(type == FieldType::integer ? "an " : "a ", name(type));
}

std::string to_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace gtc

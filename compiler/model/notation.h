// Prints the model in the notation of .gt files, for diagnostics, diagrams and generated comments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc {

/// The text of a type, with its precedence, which decides whether it needs parentheses inside a
/// larger type.
struct TypeText {
  /// From tightest to loosest.
  enum class Form : std::uint8_t { message, atom, sequence, alternatives };

  std::string text;
  Form form;
};

/// Prints terms within a budget of about `length` bytes for all calls together. Once that is spent,
/// "..." stands for the rest. The budget also bounds the depth of the recursion.
class TypeWriter {
 public:
  TypeWriter(const Protocol& protocol, std::size_t length) : protocol_(protocol), left_(length) {}

  TypeText term(TermId id);
  /// The handler of a `catching` term.
  TypeText handler(TermId id) { return term(protocol_.terms[id].operands.back()); }
  bool exhausted() const { return left_ == 0; }

  /// These join pieces with an operator. A sequence or fork of no pieces is `end`.
  static TypeText sequence(std::vector<TypeText> pieces);
  static TypeText fork(std::vector<TypeText> pieces);
  static TypeText catching(TypeText body, TypeText handler);
  static TypeText ellipsis() { return {"...", TypeText::Form::atom}; }

 private:
  TypeText spend(TypeText piece);
  TypeText each(const Term& outermost);
  std::vector<TypeText> operands(const Term& term);

  const Protocol& protocol_;
  std::size_t left_;
};

/// "a and (b or c)"
std::string to_text(const Protocol& protocol, const Condition& condition);

/// What follows the `=` of a message's declaration: `pay(amount: int) from a to b`.
std::string to_text(const Protocol& protocol, const Message& message);

/// "m1 = msg1 from a to b", or just "pay from a to b" if the message is named after its label. A
/// long description is abridged.
std::string describe_message(const Protocol& protocol, MessageId id);

/// "30s after call" for a timeout, and "reply or refuse within 5s after request" for a deadline.
std::string to_text(const Protocol& protocol, const Timer& timer);

/// "a or b"
std::string any_of_text(const Protocol& protocol, const std::vector<MessageId>& messages);

std::string to_text(const Role& role);

/// `text` bare if it is an identifier, and otherwise as a string.
std::string name_or_string(std::string_view text);

std::string to_text(const Literal& literal);

std::string_view name(FieldType type);
std::string_view name(Collection::Kind kind);
/// "int", or "(string, int)" for a tuple.
std::string type_text(llvm::ArrayRef<FieldType> columns);
/// "map<string, int>"
std::string type_text(const Collection& collection);
/// "an int"
std::string with_article(FieldType type);

/// The shortest decimal that reads back as `number`.
std::string to_text(double number);

}  // namespace gtc

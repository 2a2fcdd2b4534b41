// A protocol as every front end delivers it: well formed, with names resolved, repetitions
// expanded, and a place in the source for everything.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/support/id.h"
#include "compiler/support/source.h"

namespace gtc {

enum class RoleId : std::uint32_t {};
enum class MessageId : std::uint32_t {};
enum class DefinitionId : std::uint32_t {};
enum class TermId : std::uint32_t {};
enum class ConstraintId : std::uint32_t {};

struct Role {
  std::string name;
  Span span;
};

/// One way to match a label. `_` is the empty prefix.
struct LabelPattern {
  std::string text;
  bool is_prefix = false;
};

enum class FieldType : std::uint8_t { boolean, integer, floating, string };

using Literal = std::variant<bool, std::int64_t, double, std::string>;

/// A field that an event must have, of this type or with this value.
struct FieldPattern {
  std::string name;
  std::variant<FieldType, Literal> accepts;
};

/// A named predicate on events. A part that is left out matches anything.
struct Message {
  std::string name;
  Span span;
  std::vector<LabelPattern> labels = {};
  std::vector<FieldPattern> fields = {};
  std::optional<RoleId> from = {};
  /// Exactly these receivers, unless it is empty.
  std::vector<RoleId> to = {};
  std::optional<std::string> performative = {};
  /// Sorted, and never cyclic.
  std::vector<MessageId> except = {};
};

/// A node of a type. Its operands have lower ids than it has, so a loop over the ids works bottom
/// up. The copies in a repetition are one shared term, and terms nest as deep as its bounds.
struct Term {
  enum class Kind : std::uint8_t { end, message, reference, sequence, choice, fork, option, star };

  Kind kind;
  Span span;
  /// Two or more for a sequence, choice or fork; one for an option or star.
  llvm::SmallVector<TermId, 2> operands = {};
  MessageId message{};
  DefinitionId definition{};
};

struct Definition {
  std::string name;
  Span span;
  TermId body{};
};

/// What a constraint waits for. Nests no deeper than parentheses may.
struct Condition {
  enum class Kind : std::uint8_t { seen, all, any };

  Kind kind;
  Span span;
  MessageId message{};
  std::vector<Condition> operands = {};
};

struct Constraint {
  MessageId subject;
  Condition condition;
  /// The messages in the condition, sorted and distinct. Never the subject.
  std::vector<MessageId> awaited;
  std::vector<MessageId> since;
  bool initially_unlocked;
};

struct Protocol {
  std::string name;
  IdVector<RoleId, Role> roles;
  IdVector<MessageId, Message> messages;
  IdVector<DefinitionId, Definition> definitions;
  IdVector<TermId, Term> terms;
  IdVector<ConstraintId, Constraint> constraints;
  /// A reference to `main`, placed at its name.
  TermId main{};
};

}  // namespace gtc

// A protocol as every front end delivers it: well formed, with names resolved, repetitions
// expanded, and a place in the source for everything.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/model/expressions.h"
#include "compiler/support/duration.h"
#include "compiler/support/id.h"
#include "compiler/support/source.h"

namespace gtc {

enum class RoleId : std::uint32_t {};
enum class MessageId : std::uint32_t {};
enum class DefinitionId : std::uint32_t {};
enum class TermId : std::uint32_t {};
enum class ConstraintId : std::uint32_t {};
enum class TimerId : std::uint32_t {};

struct Role {
  /// As events have it. That of a family's member ends in its index: `worker[2]`.
  std::string name;
  Span span;
  bool is_member = false;
};

/// One way to match a label. `_` is the empty prefix.
struct LabelPattern {
  std::string text;
  bool is_prefix = false;
};

/// A field that an event must have, of this type or with this value.
struct FieldPattern {
  std::string name;
  std::variant<FieldType, Literal> accepts;
};

/// A named predicate on events. A part that is left out matches anything. A timeout is a message
/// too, but one that has no parts and that no event matches.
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
  /// Of a timeout.
  std::optional<TimerId> timer = {};
  std::string description = {};
  /// Its `where` and `do`, which its symbols ignore. Those of an inline message are its term's.
  ActionId action = ActionId::none;
  Span action_span = {};
};

using Indices = llvm::SmallVector<std::int64_t, 2>;

/// The messages that share a name, and are told apart by as many indices each.
struct Family {
  std::string name;
  /// Sorted.
  std::vector<std::pair<Indices, MessageId>> members;
};

/// A node of a type. Its operands have lower ids than it has, so a loop over the ids works bottom
/// up. The copies in a repetition are one shared term, and terms nest as deep as its bounds.
struct Term {
  enum class Kind : std::uint8_t {
    end,
    message,
    reference,
    sequence,
    choice,
    fork,
    option,
    star,
    catching,
    guard,
    let
  };

  Kind kind;
  Span span;
  /// Two or more for a sequence, choice or fork; one for an option, star or `let`; for `catching`,
  /// the body and the handler.
  llvm::SmallVector<TermId, 2> operands = {};
  MessageId message{};
  DefinitionId definition{};
  /// A message's `where` and `do`, a guard's condition, or what a `let` sets.
  ActionId action = ActionId::none;
};

struct Definition {
  std::string name;
  Span span;
  TermId body{};
  /// Whether it is imported or an instance, so that nobody need hear that it is unused.
  bool is_optional = false;
};

/// What a `///` comment says of a definition or a micro-protocol.
struct Remark {
  std::string signature;
  std::string description;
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

/// That of a timeout or of a deadline.
struct Timer {
  Span span;
  Duration duration;
  /// An accepted event that matches one of these arms it.
  std::vector<MessageId> starts;
  /// What it produces, unless it is a deadline.
  std::optional<MessageId> timeout = {};
  /// What meets a deadline.
  std::vector<MessageId> answers = {};
};

struct Variable {
  /// That of a family's member ends in its indices.
  std::string name;
  Span span;
  FieldType type;
  /// It may read inputs. An input itself has none.
  std::optional<ExprId> initial = {};
  /// Of a `let`. It starts at zero, which nothing reads.
  bool is_local = false;
  std::string description = {};
};

/// An `assume` or an `invariant`.
struct Claim {
  ExprId condition;
  Span span;
};

struct Assertion {
  enum class Kind : std::uint8_t { possible, never, before, leads_to, always_possible, terminates };

  Kind kind;
  Span span;
  /// Its A and its B, each sorted.
  std::vector<MessageId> first = {};
  std::vector<MessageId> second = {};
  /// Of `never`. It is not `empty`.
  std::optional<TermId> pattern = {};
};

struct Protocol {
  ExprId expression_of(VariableId id) const { return expressions.variable(id, variables[id].type); }

  std::string name;
  std::string description;
  IdVector<RoleId, Role> roles;
  IdVector<MessageId, Message> messages;
  IdVector<DefinitionId, Definition> definitions;
  IdVector<TermId, Term> terms;
  IdVector<ConstraintId, Constraint> constraints;
  /// The timeouts in the order of their declarations, and then the deadlines.
  IdVector<TimerId, Timer> timers;
  IdVector<VariableId, Variable> variables;
  std::vector<Claim> assumptions;
  std::vector<Claim> invariants;
  std::vector<Assertion> assertions;
  /// Later stages add to it. That changes nothing that an id stands for.
  mutable Expressions expressions;
  std::vector<Family> families;
  std::vector<Remark> remarks;
  /// The paths of the files that it imports, but for those of the built-in library.
  std::vector<std::string> imports;
  /// A reference to `main`, placed at its name.
  TermId main{};
};

}  // namespace gtc

// The model of a global type: a protocol written from the point of view of all its roles at once.
//
// An *event* is something that happens in a run, such as a record of a log. A *message* is a named
// predicate on events. The global type says in which orders events may come, and is made of
// *terms*: messages joined by sequence, choice, fork and so on. Constraints, timers and variables
// restrict it further.
//
// The front ends for .gt and Scribble produce this model, and everything after them reads it. It is
// well formed: names are resolved, loops and repetitions are expanded, and every part has its place
// in the source.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <map>
#include <memory>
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
enum class KeyId : std::uint32_t {};

/// A participant, which sends and receives events.
struct Role {
  /// The name that events use. For a member of a family it ends in the index: `worker[2]`.
  std::string name;
  Span span;
  /// Whether the role is a member of a family of roles.
  bool is_member = false;
};

/// One way to match a label. `_` is the empty prefix.
struct LabelPattern {
  std::string text;
  bool is_prefix = false;
};

/// What a message asks of one field of an event.
struct FieldPattern {
  using Accepted = std::variant<FieldType, Literal>;

  /// A name that starts with `/` is also a JSON pointer.
  std::string name;
  /// The field must have one of these types or values. For an array, this is one type, which all
  /// its items must have.
  llvm::SmallVector<Accepted, 1> accepts;
  /// Whether an event without the field matches too.
  bool is_optional = false;
  /// Set if the field is an array, which conditions read as a set or a list.
  std::optional<Collection::Kind> array = {};
};

/// A value that tells exchanges apart, and that is not known until run time.
struct Key {
  enum class Type : std::uint8_t { integer, string, role, integer_or_string };

  std::string name;
  Span span;
  Type type;
  std::string description = {};
};

/// The place in a message's events that has the value of a key.
struct Mention {
  KeyId key;
  /// `field`, `sender` or `receiver`. A field is also among the message's `fields`, unless the
  /// message is a timeout. A sender, or the one receiver, is any agent that is not a declared role,
  /// and the message's `from` or `to` is then empty.
  EventPart::Kind place;
  std::string field = {};
};

/// A sorted set of keys.
using Keys = llvm::SmallVector<KeyId, 2>;

/// A named predicate on events. A part that is left out matches anything, and one event may match
/// several messages. A timeout is a message too, but it has no parts and no event matches it.
struct Message {
  std::string name;
  Span span;
  /// The event's label must match one of these.
  std::vector<LabelPattern> labels = {};
  std::vector<FieldPattern> fields = {};
  std::optional<RoleId> from = {};
  /// The event must have exactly these receivers. If this is empty, any receivers match.
  std::vector<RoleId> to = {};
  std::optional<std::string> performative = {};
  /// An event that matches one of these messages does not match this one. The list is sorted, and
  /// no chain of `except`s is a cycle.
  std::vector<MessageId> except = {};
  /// If the message is a timeout, the timer that produces it.
  std::optional<TimerId> timer = {};
  std::string description = {};
  /// The `where` and `do` of the declaration. They play no part in splitting events into symbols. A
  /// message that is written inline in a type keeps them in its Term instead.
  ActionId action = ActionId::none;
  Span action_span = {};
  /// Sorted by key. A timeout mentions the keys of its timer, as fields that have their names.
  std::vector<Mention> mentions = {};
};

using Indices = llvm::SmallVector<std::int64_t, 2>;

/// A family of messages, such as `bid[1]` and `bid[2]`. All its members have the same number of
/// indices.
struct Family {
  std::string name;
  /// Sorted by their indices.
  std::vector<std::pair<Indices, MessageId>> members;
};

/// A node of a global type's syntax tree. Its operands have lower ids than it has, so a loop over
/// the ids works bottom up. Terms can be shared: all the copies in a repetition are one term. A
/// repetition nests as deep as its bounds, so code must not recurse over terms without a limit.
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
    let,
    each
  };

  Kind kind;
  Span span;
  /// Two or more for a sequence, choice or fork; one for an option, star, `let` or `each`; for
  /// `catching`, the body and the handler.
  llvm::SmallVector<TermId, 2> operands = {};
  /// The message that a `message` term takes, and the definition that a `reference` names.
  MessageId message{};
  DefinitionId definition{};
  /// A message's `where` and `do`, a guard's condition, or what a `let` sets.
  ActionId action = ActionId::none;
  /// The key of an `each`. `each a, b { T }` is `each a { each b { T } }`.
  KeyId key{};
};

/// A named type: `Name = body`.
struct Definition {
  std::string name;
  Span span;
  TermId body{};
  /// True if it is imported or is an instance of a micro-protocol. It then gets no `unused`
  /// warning.
  bool is_optional = false;
};

/// The documentation comment of a definition or a micro-protocol, with the head that it describes.
struct DocComment {
  std::string signature;
  std::string description;
};

/// The condition of a constraint: an and/or tree over "this message has been seen". Its depth is
/// bounded by `max_nesting`.
struct Condition {
  enum class Kind : std::uint8_t { seen, all, any };

  Kind kind;
  Span span;
  MessageId message{};
  std::vector<Condition> operands = {};
};

/// `constraint subject after condition since ...`: the subject is locked until the condition holds.
///
/// Each constraint remembers which messages of its condition have been seen. These memories
/// together are the *dynamic constraint store*, or DCS, which is part of every state of the
/// protocol.
struct Constraint {
  MessageId subject;
  Condition condition;
  /// The messages in the condition, sorted and distinct. Never the subject.
  std::vector<MessageId> awaited;
  /// These messages clear the constraint's memory, as the subject does.
  std::vector<MessageId> since;
  bool initially_unlocked;
  /// Unless this is empty, the constraint has a memory for each value of these keys.
  Keys keys = {};
};

/// The timer behind a timeout or a deadline. When a timeout's timer expires, it produces a message
/// that the type can take. When a deadline's timer expires, the protocol is violated.
struct Timer {
  Span span;
  Duration duration;
  /// An accepted event that matches one of these messages arms the timer.
  std::vector<MessageId> starts;
  /// The message that a timeout produces. A deadline has none.
  std::optional<MessageId> timeout = {};
  /// An accepted event that matches one of these messages meets the deadline.
  std::vector<MessageId> answers = {};
  /// If set, this float gives the duration in seconds, and `duration` means nothing. It reads the
  /// arming event, and the variables after that event's effects.
  std::optional<ExprId> computed_duration = {};
  /// Unless this is empty, there is a timer for each value of these keys.
  Keys keys = {};
};

struct Variable {
  /// For a member of a family, the name ends in its indices.
  std::string name;
  Span span;
  FieldType type;
  /// The initial value, which may read inputs. An input has none: it is supplied when a run starts.
  std::optional<ExprId> initial = {};
  /// True if a `let` declares the variable. Its initial value is then zero, and is never read.
  bool is_local = false;
  std::string description = {};
};

/// The condition of an `assume` or an `invariant` declaration.
struct Claim {
  ExprId condition;
  Span span;
};

/// An `assert` declaration: a property of the protocol's traces that gtc verifies.
struct Assertion {
  enum class Kind : std::uint8_t { possible, never, before, leads_to, always_possible, terminates };

  Kind kind;
  Span span;
  /// The messages of the first and second operand, as in `A before B`. Each list is sorted.
  std::vector<MessageId> first = {};
  std::vector<MessageId> second = {};
  /// The type that a `never` forbids. It cannot stop without taking an event.
  std::optional<TermId> pattern = {};
};

/// An event as an example in the spec writes it: `bid(amount = 3)`.
struct WrittenEvent {
  /// A field, or one of `sender`, `receiver`, `receivers` and `now`.
  struct Value {
    std::string name;
    Span span;
    /// One, unless `is_array`.
    std::vector<Literal> items;
    bool is_array = false;
  };

  /// The event matches all of these. There are several if it is written as `a&b`.
  std::vector<MessageId> messages;
  Span span;
  std::vector<Value> values = {};
};

/// An `assert allows`, `completes` or `refuses`.
struct TraceAssertion {
  enum class Kind : std::uint8_t { allows, completes, refuses };

  Kind kind;
  Span span;
  std::vector<WrittenEvent> events;
};

/// How a quantifier or a `for` was written. It has no bearing on what an expression means.
struct WrittenBinder {
  /// A name for each column that a row is searched by.
  std::vector<std::string> names;
  /// Whether its Op::exists looks for an element that breaks an `all`.
  bool is_universal;
};

struct Lowering;

/// A global type, with all the declarations that it refers to.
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
  std::vector<TraceAssertion> trace_assertions;
  IdVector<KeyId, Key> keys;
  /// Null unless this protocol was made by `lower_keys`, from one that has an `each`.
  std::shared_ptr<const Lowering> lowering;
  /// The pool of all expressions, which also has the collections. It is mutable because later
  /// stages add expressions of their own, which never changes the meaning of an existing id. So a
  /// const Protocol is safe to share between threads only while they just read or evaluate
  /// expressions.
  mutable Expressions expressions;
  /// The binders that the spec wrote. Printing makes up names for any others.
  std::map<BinderId, WrittenBinder> binders;
  std::vector<Family> families;
  std::vector<DocComment> doc_comments;
  /// The paths of the imported files, except those of the built-in library.
  std::vector<std::string> imports;
  /// The root of the type: a reference to the definition `main`, whose span is that name.
  TermId main{};
};

}  // namespace gtc

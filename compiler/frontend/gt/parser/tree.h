// The syntax tree of a .gt file, with no names resolved. ANTLR's tree is copied into this one,
// which is far quicker to walk, because loops and micro-protocols are read many times. Its string
// views point into the Sources.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc::gt_frontend {

/// An integer, or a duration in microseconds.
struct Number {
  std::int64_t value = 0;
  bool is_duration = false;
};

namespace tree {

struct Name {
  Span span;
  std::string_view text = {};
};

/// One step of an Expression: a number, a name or an operator.
struct Operation {
  /// An operator's value is its character. `faulty` is a number whose error has been reported, and
  /// `varying` is a subscript that can only be the key of a map.
  enum class Kind : char {
    number = 0,
    name = 1,
    faulty = 2,
    varying = 3,
    add = '+',
    subtract = '-',
    multiply = '*',
    divide = '/',
    remainder = '%'
  };

  Kind kind;
  Name token;
  Number number = {};
};

/// Arithmetic on constants, which is evaluated at compile time.
struct Expression {
  Span span;
  /// In postfix order.
  std::vector<Operation> operations = {};
};

/// A name or a string. Each `${...}` in a string is a hole, and `texts` has the pieces around the
/// holes.
struct Word {
  Span span;
  std::vector<std::string> texts = {};
  std::vector<Expression> holes = {};
};

/// A name with its indices, if it has any: `bid[i]`.
struct Member {
  Span span;
  Name name = {};
  std::vector<Expression> indices = {};
};

struct Role {
  Span span;
  Word name;
  /// The member of a family. In a declaration, it is the family's size.
  std::optional<Expression> index;
};

/// Reads a name that has at most one index as a role.
inline Role as_role(const Member& member) {
  return {member.span,
          {member.name.span, {std::string(member.name.text)}},
          member.indices.empty() ? std::nullopt : std::optional(member.indices.front())};
}

/// `variable in first..last`
struct Range {
  Span span;
  Name variable;
  Expression first;
  Expression last;
};

struct Label {
  Word text;
  bool is_prefix;
};

/// A scalar type, or a collection with the columns of its rows.
struct ValueType {
  Span span;
  std::vector<FieldType> columns;
  std::optional<Collection::Kind> collection = {};
  std::uint32_t key_columns = 0;
};

/// A constant that follows a field's `=`. An Expression may turn out to be the name of a key.
using Value = std::variant<Literal, Word, Expression>;

/// A field with neither a type nor values is the key of its name.
struct Field {
  Word name;
  bool is_optional = false;
  std::optional<ValueType> type = {};
  std::vector<Value> values = {};
};

/// A condition or a value, which may read variables and is evaluated at run time.
struct Formula {
  /// A name with its subscripts, if it has any. `member` has each of them read as an index.
  struct Reference {
    Member member;
    std::vector<Formula> subscripts = {};
  };
  /// `field("...")`, which always names a field, whatever characters the name has.
  struct Quoted {
    Word field;
  };
  /// Either operands with binary operators of equal precedence between them, or one operand with
  /// prefix operators.
  struct Chain {
    std::vector<Formula> operands;
    std::vector<Name> operators;
  };
  /// `all` or `any` over a range.
  struct Quantified {
    bool is_all;
    std::unique_ptr<Range> range;
    std::unique_ptr<Formula> body;
  };
  /// `names in collection`, with the condition that a quantifier or a `for` puts to each element.
  struct Visit {
    /// `all`, `any`, `count` or `for`.
    std::string_view keyword;
    std::vector<Name> names = {};
    std::unique_ptr<Formula> collection = {};
    /// Null for a `for` without a `where`.
    std::unique_ptr<Formula> condition = {};
  };
  struct Membership {
    bool is_negated;
    std::unique_ptr<Formula> element;
    std::unique_ptr<Formula> collection;
  };
  struct Call {
    Name function;
    std::vector<Formula> arguments;
  };
  struct Tuple {
    std::vector<Formula> parts;
  };
  /// `{}`
  struct Empty {};

  Span span;
  /// An Operation is a whole number or a duration.
  std::variant<Literal, Operation, Word, Reference, Quoted, Chain, Quantified, Visit, Membership,
               Call, Tuple, Empty>
      form;
};

/// One item after `do`.
struct Effect {
  enum class Kind : std::uint8_t { assign, add, remove, pop_first, pop_last, loop };

  Kind kind;
  Span span;
  Formula::Reference target = {};
  std::optional<Formula> value = {};
  /// These are for a loop, which has no target.
  Formula::Visit visit = {};
  std::vector<Effect> body = {};
};

/// What a message requires of an event, and what it then assigns.
struct Pattern {
  std::vector<Label> labels;
  std::vector<Field> fields;
  std::optional<Role> from;
  std::vector<Role> to;
  std::optional<Word> performative;
  std::vector<Member> except;
  std::optional<Formula> where;
  std::vector<Effect> effects;
  /// The span of the `where` and the `do` together.
  Span action_span;
};

/// `*`, `?`, or bounds such as `{2,5}`. `{2,}` is endless.
struct Postfix {
  Span span;
  Term::Kind kind;
  std::optional<Expression> least = {};
  std::optional<Expression> most = {};
  bool is_endless = false;
};

struct Variable {
  Member name;
  ValueType type;
  std::optional<Formula> value;
};

struct Argument;

struct Type {
  /// The name of a message, a definition or a parameter, or a call.
  struct Reference {
    Member name;
    std::vector<Argument> arguments;
  };

  /// A sequence, choice, fork or catch. With a range, it repeats its one operand for each value.
  /// `end` is the empty sequence.
  struct Combination {
    Term::Kind kind;
    std::vector<Type> operands = {};
    std::unique_ptr<Range> range = {};
  };

  struct Repetition {
    std::unique_ptr<Type> body;
    std::vector<Postfix> postfixes = {};
  };

  /// `let variable in (body)`
  struct Local {
    std::unique_ptr<Variable> variable;
    std::unique_ptr<Type> body;
  };

  /// `each keys { body }`
  struct Each {
    std::vector<Name> keys;
    std::unique_ptr<Type> body;
  };

  Span span;
  /// A Pattern is an inline message, and a Formula is a guard.
  std::variant<Combination, Reference, Repetition, std::unique_ptr<Pattern>,
               std::unique_ptr<Formula>, Local, Each>
      form;
};

/// An argument of a call. Its kind is not known until the call is resolved, so this holds every way
/// in which its text can be read.
struct Argument {
  Span span;
  std::optional<Type> type = {};
  std::optional<Role> role = {};
  std::optional<Expression> number = {};
  std::optional<Member> variable = {};
};

/// The condition of a constraint.
struct Condition {
  gtc::Condition::Kind kind;
  Span span;
  Member message = {};
  std::vector<Condition> operands = {};
  /// With a range, the one operand is repeated for each value.
  std::unique_ptr<Range> range = {};
};

struct Parameter {
  enum class Kind : std::uint8_t { role, type, constant, variable };
  static constexpr std::array<std::string_view, 4> keywords{"role", "type", "const", "var"};

  Kind kind;
  Name name;
};

struct Declaration;

/// `protocol NAME;`
struct Title {
  Word name;
};

struct Import {
  Word path;
};

struct Constant {
  Name name;
  Expression value;
};

struct Roles {
  std::vector<Role> roles;
};

struct Key {
  Name name;
  gtc::Key::Type type;
};

struct Allow {
  std::vector<Name> codes;
};

struct Message {
  Member name;
  Pattern pattern;
};

/// A timeout if it has a name, and otherwise a deadline.
struct Timer {
  std::optional<Member> name;
  std::vector<Member> answers;
  Formula duration;
  /// The duration as arithmetic on names that may be constants, if it has that form.
  std::optional<Expression> constant_duration;
  std::vector<Member> starts;
};

struct Constraint {
  Member subject;
  Condition condition;
  std::vector<Member> since;
  bool initially_unlocked;
};

/// An `assume` or an `invariant`.
struct Claim {
  bool is_invariant;
  Formula condition;
};

struct Assertion {
  gtc::Assertion::Kind kind;
  std::vector<Member> first = {};
  std::vector<Member> second = {};
  std::optional<Type> pattern = {};
};

/// An event of an `assert allows`, `completes` or `refuses`.
struct Event {
  /// A message. It has a `member` if its name could be that of a declared one.
  struct Called {
    Span span;
    std::optional<Member> member = {};
    std::optional<Word> quoted = {};
  };
  struct Given {
    Span span;
    Word name;
    bool is_array;
    std::vector<Value> items = {};
    /// Set for `has(name) = true` or `false`, which has no items.
    std::optional<bool> is_present = {};
  };

  Span span;
  std::vector<Called> messages = {};
  std::vector<Given> values = {};
};

struct Trace {
  TraceAssertion::Kind kind;
  std::vector<Event> events = {};
};

struct Definition {
  Member name;
  std::vector<Parameter> parameters;
  /// The name with its parameters.
  Span signature;
  Type body;
};

struct Loop {
  Range range;
  std::vector<Declaration> body;
};

struct Declaration {
  Span span;
  /// The `///` lines above it.
  std::string description;
  std::variant<Title, Import, Constant, Roles, Key, Allow, Message, Timer, Constraint, Variable,
               Claim, Assertion, Trace, Definition, Loop>
      form;
};

/// The names that might have been declared by declarations with syntax errors. Uses of those names
/// are not reported as undefined.
struct Gaps {
  llvm::StringSet<> words;
  /// True if the end of a file was not read at all, so that any name might be declared there.
  bool hide_all = false;

  bool may_hide(std::string_view name) const { return hide_all || words.contains(name); }
  bool empty() const { return !hide_all && words.empty(); }
};

}  // namespace tree
}  // namespace gtc::gt_frontend

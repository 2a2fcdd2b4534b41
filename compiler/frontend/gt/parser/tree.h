// A .gt file as it is written. Loops and micro-protocols are read many times, and these trees are
// far quicker to walk than ANTLR's. Their text lies in the sources.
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

struct Operation {
  /// An operator is its own character.
  enum class Kind : char {
    number = 0,
    name = 1,
    faulty = 2,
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

struct Expression {
  Span span;
  /// Each operator comes after its operands.
  std::vector<Operation> operations = {};
};

/// A name or a string. There is a text before and after each `${...}`.
struct Word {
  Span span;
  std::vector<std::string> texts = {};
  std::vector<Expression> holes = {};
};

/// Of a message, a timeout or a definition: `bid[i]`.
struct Member {
  Span span;
  Name name = {};
  std::vector<Expression> indices = {};
};

struct Role {
  Span span;
  Word name;
  /// In a declaration, the size of the family.
  std::optional<Expression> index;
};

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

struct Field {
  Word name;
  std::variant<FieldType, Literal, Word, Expression> accepts;
};

/// A condition or a value.
struct Formula {
  /// A name may be that of a field too, which `field("...")` is for certain.
  struct Quoted {
    Word field;
  };
  /// Operands of equal precedence with operators between them, or one with operators before it.
  struct Chain {
    std::vector<Formula> operands;
    std::vector<Name> operators;
  };
  struct Quantified {
    bool is_all;
    std::unique_ptr<Range> range;
    std::unique_ptr<Formula> body;
  };

  Span span;
  std::variant<Literal, Word, Member, Quoted, Chain, Quantified> form;
};

struct Assignment {
  Member variable;
  Formula value;
};

/// What a message asks of an event, and what it then does.
struct Pattern {
  std::vector<Label> labels;
  std::vector<Field> fields;
  std::optional<Role> from;
  std::vector<Role> to;
  std::optional<Word> performative;
  std::vector<Member> except;
  std::optional<Formula> where;
  std::vector<Assignment> assignments;
  /// Of those two.
  Span action_span;
};

/// `*`, `?` or bounds.
struct Postfix {
  Span span;
  Term::Kind kind;
  std::optional<Expression> least = {};
  std::optional<Expression> most = {};
  bool is_endless = false;
};

struct Variable {
  Member name;
  FieldType type;
  std::optional<Formula> value;
};

struct Argument;

struct Type {
  /// The name of a message, a definition or a parameter, or a call.
  struct Reference {
    Member name;
    std::vector<Argument> arguments;
  };

  /// A sequence, choice, fork or catch: of the operands, or of the one operand over the range.
  struct Combination {
    Term::Kind kind;
    std::vector<Type> operands = {};
    std::unique_ptr<Range> range = {};
  };

  struct Repetition {
    std::unique_ptr<Type> body;
    std::vector<Postfix> postfixes = {};
  };

  struct Local {
    std::unique_ptr<Variable> variable;
    std::unique_ptr<Type> body;
  };

  Span span;
  /// A formula is a guard.
  std::variant<Combination, Reference, Repetition, std::unique_ptr<Pattern>,
               std::unique_ptr<Formula>, Local>
      form;
};

/// With each reading that its text has.
struct Argument {
  Span span;
  std::optional<Type> type = {};
  std::optional<Role> role = {};
  std::optional<Expression> number = {};
  std::optional<Member> variable = {};
};

struct Condition {
  gtc::Condition::Kind kind;
  Span span;
  Member message = {};
  std::vector<Condition> operands = {};
  /// If there is one, it repeats the only operand.
  std::unique_ptr<Range> range = {};
};

struct Parameter {
  enum class Kind : std::uint8_t { role, type, constant, variable };
  static constexpr std::array<std::string_view, 4> keywords{"role", "type", "const", "var"};

  Kind kind;
  Name name;
};

struct Declaration;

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
  Expression duration;
  std::vector<Member> starts;
};

struct Constraint {
  Member subject;
  Condition condition;
  std::vector<Member> since;
  bool initially_unlocked;
};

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
  std::variant<Title, Import, Constant, Roles, Allow, Message, Timer, Constraint, Variable, Claim,
               Assertion, Definition, Loop>
      form;
};

/// What declarations that did not parse might have declared.
struct Gaps {
  llvm::StringSet<> words;
  /// Whether the end of a file was not read at all.
  bool hide_all = false;

  bool may_hide(std::string_view name) const { return hide_all || words.contains(name); }
  bool empty() const { return !hide_all && words.empty(); }
};

}  // namespace tree
}  // namespace gtc::gt_frontend

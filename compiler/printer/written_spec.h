// A global type as the declarations of a .gt file, before they are laid out as text or drawn as a
// sequence diagram.
//
// Note [Writing a spec]
//
// A Protocol has forgotten its imports, loops and micro-protocols, and one from another notation
// has names that .gt does not allow. So the written spec is self-contained, and renames what it
// must.
//
// A message is declared if all its uses have the same `where` and `do`, and is otherwise written
// out at each use. A variable stays a `let` if one term binds it. A definition that uses such a
// variable from outside gets it as a `var` parameter.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <map>
#include <set>
#include "compiler/model/protocol.h"

namespace gtc {

/// The syntax tree of a type. It is at most `max_nesting` deep.
struct WrittenType {
  enum class Kind : std::uint8_t {
    /// `text` is a message's name, an inline message in parentheses, or a guard.
    step,
    /// `text` is a definition's name, with its arguments.
    call,
    /// One without operands is `end`.
    sequence,
    choice,
    fork,
    catching,
    /// `text` is the postfix: `*`, `?` or the bounds.
    repetition,
    /// `text` is the head, as in `each id` or `let n: int = 0`.
    each,
    let
  };

  Kind kind;
  Span span;
  std::string text = {};
  std::vector<WrittenType> operands = {};
  /// For a step that is no guard: its message, and the action if that is written inline.
  std::optional<MessageId> message = {};
  std::optional<ActionId> inline_action = {};
  /// For a call.
  DefinitionId definition = {};
};

struct WrittenDefinition {
  DefinitionId id;
  /// The name, with its parameters.
  std::string head;
  std::string description;
  Span span;
  WrittenType body;
  bool is_recursive;
  /// Whether an assertion uses it.
  bool is_asserted;
};

/// Any declaration but a definition.
struct WrittenDeclaration {
  /// In the order in which they are written. The definitions come before the rules.
  enum class Group : std::uint8_t { title, roles, variables, messages, rules, assertions };

  Group group;
  /// Without the `;`.
  std::string text;
  Span span;
  std::string description = {};
  /// The message that it declares, unless that is a timeout.
  std::optional<MessageId> message = {};
};

struct WrittenSpec {
  /// The protocol under the names that are written.
  Protocol protocol;
  std::vector<WrittenDeclaration> declarations;
  /// The first is the whole protocol.
  std::vector<WrittenDefinition> definitions;
  /// The messages that had no name which .gt allows.
  std::set<MessageId> renamed = {};
};

struct WritingOptions {
  /// The name for the definition of the whole protocol.
  std::string main = "main";
  bool has_examples = true;
  /// The codes for an `allow`.
  std::vector<std::string> allowed = {};
  /// The names that other specs have beside this one. A message keeps such a name only if it has
  /// the text that is given here.
  std::map<std::string, std::string> taken = {};
};

/// Throws Failure if .gt cannot say some part of the protocol, or a limit is passed.
WrittenSpec written_spec(const Protocol& protocol, const WritingOptions& options);

/// `message NAME ...`, without the `;`.
std::string declaration_text(const Protocol& protocol, const Message& message);

}  // namespace gtc

// The reference's model of a spec, with a random generator and a printer for it. It is made of
// plain trees, and shares nothing with the compiler's model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/reference/events.h"

namespace reference {

/// Message i is called `m<i>`, and definition i `D<i>`.
using Index = std::size_t;

struct Type {
  enum class Kind : std::uint8_t {
    end,
    message,
    call,
    sequence,
    choice,
    fork,
    catching,
    star,
    repeat
  };

  Kind kind = Kind::end;
  /// Two for a sequence, choice, fork or `catch`.
  std::vector<Type> operands = {};
  /// The message, or the definition that is called. For a binary operator, a random number that
  /// selects how it is spelt.
  Index index = 0;
  /// The bounds of a `repeat`. Without `most`, it has no upper bound.
  std::size_t least = 0;
  std::optional<std::size_t> most = {};
};

struct Message {
  /// A label that ends in `*` is a prefix.
  std::vector<std::string> labels;
  std::string from = {};
  std::set<std::string> to = {};
  std::string performative = {};
  std::string field_type = {};
  std::optional<Value> field_value = {};
  std::set<Index> except = {};
};

/// A timeout or a deadline. A timeout also has a message, which has no labels.
struct Timer {
  int seconds = 1;
  std::set<Index> starts = {};
  std::optional<Index> timeout = {};
  std::set<Index> answers = {};
};

struct Constraint {
  Index subject = 0;
  /// In disjunctive normal form: it holds once all the messages of any one set have been seen.
  std::vector<std::set<Index>> condition;
  std::set<Index> since;
  bool initially_unlocked = false;
};

struct Spec {
  std::vector<Message> messages;
  /// The protocol starts at the first definition.
  std::vector<Type> definitions;
  std::vector<Constraint> constraints;
  /// The timeouts in the order of their messages, and then the deadlines.
  std::vector<Timer> timers;
  /// If this is not empty, it is printed in place of the definitions. See `compose`. In it, message
  /// i is `m[i]`.
  std::string composed;
  /// How many idle branches to add to `main`. Each takes one bit of the state, which pushes the
  /// real branches across word boundaries.
  std::size_t padding = 0;
  bool allows_nondeterminism = false;
  bool allows_deadlock = false;
};

std::string to_text(const Type& type);
/// Prints a type that is not a message or a call, using `operand` to print its operands.
std::string to_text(const Type& type, const std::function<std::string(const Type&)>& operand);
std::string to_text(const Spec& spec);

/// Generates a spec, taking each random choice from `tape`. Shorter tapes and lower bytes give
/// simpler specs, so shrinking the tape shrinks the spec.
Spec spec_from(const std::vector<std::uint8_t>& tape, bool may_have_timers = true);

}  // namespace reference

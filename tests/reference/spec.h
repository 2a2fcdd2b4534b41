// Specs as plain trees, which share nothing with the compiler's model.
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
  Index index = 0;
  std::size_t least = 0;
  std::optional<std::size_t> most = {};
};

struct Message {
  /// One that ends in `*` is a prefix.
  std::vector<std::string> labels;
  std::string from = {};
  std::set<std::string> to = {};
  std::string performative = {};
  std::string field_type = {};
  std::optional<Value> field_value = {};
  std::set<Index> except = {};
};

/// A timeout is a message without labels.
struct Timer {
  int seconds = 1;
  std::set<Index> starts = {};
  std::optional<Index> timeout = {};
  std::set<Index> answers = {};
};

struct Constraint {
  Index subject = 0;
  /// Any of these sets, with all its messages.
  std::vector<std::set<Index>> condition;
  std::set<Index> since;
  bool initially_unlocked = false;
};

struct Spec {
  std::vector<Message> messages;
  /// The protocol starts at the first.
  std::vector<Type> definitions;
  std::vector<Constraint> constraints;
  /// The timeouts in the order of their messages, and then the deadlines.
  std::vector<Timer> timers;
  /// If there is any, the text of the definitions, in which message i is `m[i]`.
  std::string composed;
  /// Branches of `main` that do nothing but take a bit each, to push the others across words.
  std::size_t padding = 0;
  bool allows_nondeterminism = false;
  bool allows_deadlock = false;
};

std::string to_text(const Type& type);
/// Of a type that is no message or call.
std::string to_text(const Type& type, const std::function<std::string(const Type&)>& operand);
std::string to_text(const Spec& spec);

/// The spec that a tape of random choices spells. Shorter tapes and lower bytes spell simpler
/// specs, so shrinking the tape shrinks the spec.
Spec spec_from(const std::vector<std::uint8_t>& tape, bool may_have_timers = true);

}  // namespace reference

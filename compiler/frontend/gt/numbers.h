// Evaluates constants, and everything that is computed from them at compile time: indices, bounds,
// durations and interpolated strings.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/context.h"

namespace gtc::gt_frontend {

/// The spec's constants, and an evaluator for expressions over them and the loop variables in
/// scope. An empty result is unknown: see Note [Unknown values].
class Numbers {
 public:
  explicit Numbers(Context& context) : context_(context) {}

  /// The tree must outlive this object.
  void declare(const tree::Constant& constant);
  /// Replaces a constant's value with that of a `-D` option. Call it after all constants are
  /// declared.
  void override_with(const tree::Constant& setting);
  bool has_constant(std::string_view name) const { return by_name_.count(name) != 0; }
  /// Evaluates every constant in the order of their dependencies, and reports cycles.
  void evaluate_constants();

  /// Whether `name` is a constant, a loop variable or a `const` parameter.
  bool is_known(std::string_view name) const {
    return by_name_.count(name) != 0 || context_.bound<Number>(name) != nullptr;
  }

  std::vector<std::string> names() const;

  std::optional<Number> lookup(const tree::Name& name);
  std::optional<Number> evaluate(const tree::Expression& expression);
  std::optional<std::int64_t> integer(const tree::Expression& expression);
  /// Evaluates a timer's duration, which must be positive and at most `max_duration`.
  std::optional<Duration> duration(const tree::Expression& expression);
  std::optional<Literal> literal(const tree::Value& value);
  std::optional<Indices> indices(const tree::Member& member);
  /// The word with each `${...}` replaced by its value.
  std::optional<std::string> text(const tree::Word& word);
  /// Like `text`, but rejects the empty string. For a role or a performative, that would mean
  /// "absent".
  std::optional<std::string> nonempty_text(const tree::Word& word);

  /// Runs `body` in a new frame for each value in the range. If the range is unknown, runs `body`
  /// once as a trial and returns false.
  bool repeat(const tree::Range& range, llvm::function_ref<void()> body);

  /// The range's evaluated bounds, such as "1..0". They must be known.
  std::string bounds_text(const tree::Range& range);

 private:
  struct Constant {
    tree::Name name;
    const tree::Expression* expression;
    std::optional<Number> value = {};
  };

  std::optional<Number> apply(const tree::Operation& operation, Number left, Number right);

  Context& context_;
  std::vector<Constant> constants_;
  llvm::StringMap<std::uint32_t> by_name_;
};

std::string to_text(Number number);

/// The number as a condition reads it. A duration is a float of seconds.
Literal to_literal(Number number);

/// "bid[2]"
std::string indexed(std::string_view name, const Indices& indices);

}  // namespace gtc::gt_frontend

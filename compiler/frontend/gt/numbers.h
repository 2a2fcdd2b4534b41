// Constants, and all that is worked out from them: indices, bounds, durations and strings.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/context.h"

namespace gtc::gt_frontend {

/// What gives nothing is unknown. See Note [Unknown values].
class Numbers {
 public:
  explicit Numbers(Context& context) : context_(context) {}

  /// The trees must outlive this.
  void declare(const tree::Constant& constant);
  /// `-D`, once all are declared.
  void override_with(const tree::Constant& setting);
  bool has_constant(std::string_view name) const { return by_name_.count(name) != 0; }
  /// Works out every constant, in whichever order they need each other.
  void settle();

  /// As a constant, a loop's variable or a parameter.
  bool is_known(std::string_view name) const {
    return by_name_.count(name) != 0 || context_.bound<Number>(name) != nullptr;
  }

  std::vector<std::string> names() const;

  std::optional<Number> lookup(const tree::Name& name);
  std::optional<Number> evaluate(const tree::Expression& expression);
  std::optional<std::int64_t> integer(const tree::Expression& expression);
  /// It is positive, and no more than `max_duration`.
  std::optional<Duration> duration(const tree::Expression& expression);
  std::optional<Indices> indices(const tree::Member& member);
  std::optional<std::string> text(const tree::Word& word);
  /// The same for a role or performative, where an empty string would mean an absent one.
  std::optional<std::string> nonempty_text(const tree::Word& word);

  /// Runs `body` in a frame of its own for each value in the range. Returns false if the range is
  /// unknown, and then `body` has had one trial.
  bool repeat(const tree::Range& range, llvm::function_ref<void()> body);

  /// "1..0". The range must be known.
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

/// "bid[2]"
std::string indexed(std::string_view name, const Indices& indices);

}  // namespace gtc::gt_frontend

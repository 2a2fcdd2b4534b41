// Declares and resolves the variables of a spec.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/numbers.h"

namespace gtc::gt_frontend {

/// The symbol table for variables. It adds each variable to the protocol.
class Variables {
 public:
  Variables(Context& context, Numbers& numbers, Protocol& protocol)
      : context_(context), numbers_(numbers), protocol_(protocol) {}

  /// Declares a variable, or returns nothing if an index is unknown. If a spec that was composed
  /// earlier has a variable of this name, returns that one.
  std::optional<VariableId> declare(const tree::Variable& variable);
  /// Declares the variable of a `let`, and enters its frame, which the caller must leave. Returns
  /// nothing in a trial.
  std::optional<VariableId> begin_local(const tree::Variable& variable);

  /// Whether `name` is a variable, a family of variables, a `let` or a `var` parameter.
  bool is_known(std::string_view name) const {
    return families_.count(name) != 0 || context_.bound<VariableId>(name) != nullptr;
  }
  std::vector<std::string> names() const;
  /// Resolves a variable. On failure it reports an error, unless the cause is an unknown value.
  std::optional<VariableId> find(const tree::Member& member);

  /// Reports a field that has the name of a variable.
  void check_field(const std::string& name, Span place);
  /// Warns of each variable that was never looked up.
  void report_unused();

 private:
  struct Declared {
    Span span;
    bool is_used = false;
  };

  Context& context_;
  Numbers& numbers_;
  Protocol& protocol_;
  /// How many variables belong to the specs that were composed before this one.
  std::size_t earlier_ = protocol_.variables.size();
  /// `families_` is keyed by names without indices, and `members_` by names with them.
  llvm::StringMap<Declared> families_;
  llvm::StringMap<VariableId> members_;
};

}  // namespace gtc::gt_frontend

// The variables that a spec declares, and the errors of using their names.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/numbers.h"

namespace gtc::gt_frontend {

class Variables {
 public:
  Variables(Context& context, Numbers& numbers, Protocol& protocol)
      : context_(context), numbers_(numbers), protocol_(protocol) {}

  /// Nothing if its index is unknown. If the protocol had one of this name before the spec was
  /// read, it is that one.
  std::optional<VariableId> declare(const tree::Variable& variable);
  /// Begins the scope of a `let`, which the caller ends. Nothing in a trial.
  std::optional<VariableId> begin_local(const tree::Variable& variable);

  /// As a variable, a family of them, a `let` or a parameter.
  bool is_known(std::string_view name) const {
    return families_.count(name) != 0 || context_.bound<VariableId>(name) != nullptr;
  }
  std::vector<std::string> names() const;
  /// A lookup that fails has reported why, unless it depends on something unknown.
  std::optional<VariableId> find(const tree::Member& member);

  /// Reports a field that has the name of a variable.
  void check_field(const std::string& name, Span place);
  /// Warns of each that no lookup has found.
  void report_unused();

 private:
  struct Declared {
    Span span;
    bool is_used = false;
  };

  Context& context_;
  Numbers& numbers_;
  Protocol& protocol_;
  /// Those of the specs that were read into the protocol before this one.
  std::size_t earlier_ = protocol_.variables.size();
  /// By their names without indices, and with.
  llvm::StringMap<Declared> families_;
  llvm::StringMap<VariableId> members_;
};

}  // namespace gtc::gt_frontend

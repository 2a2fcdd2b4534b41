// Declares and resolves the variables of a spec, including those that are collections.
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
  std::optional<Storage> declare(const tree::Variable& variable, const std::string& description);
  /// Declares the variable of a `let`, and enters its frame, which the caller must leave. Returns
  /// nothing in a trial.
  std::optional<VariableId> begin_local(const tree::Variable& variable);

  /// Whether `name` is a variable, a family of variables, a `let` or a `var` parameter.
  bool is_known(std::string_view name) const {
    return families_.count(name) != 0 || context_.bound<Storage>(name) != nullptr;
  }
  std::vector<std::string> names() const;
  /// Resolves a variable. On failure it reports an error, unless the cause is an unknown value.
  std::optional<Storage> find(const tree::Member& member);
  /// Whether `member` is a collection with one subscript more than its declaration has indices.
  bool has_key_subscript(const tree::Member& member);
  const std::string& name_of(Storage storage) const;

  /// Reports a field that has the name of a variable.
  void check_field(const std::string& name, Span place);
  /// Warns of each variable that was never looked up.
  void report_unused();

 private:
  struct Declared {
    const tree::Variable* variable;
    bool is_used = false;
  };

  Span span_of(Storage storage) const;
  std::string type_of(Storage storage) const;
  std::optional<Storage> declared_earlier(const std::string& name) const;

  Context& context_;
  Numbers& numbers_;
  Protocol& protocol_;
  /// How many variables and collections belong to the specs that were composed before this one.
  std::size_t earlier_variables_ = protocol_.variables.size();
  std::size_t earlier_collections_ = protocol_.expressions.collection_count();
  /// `families_` is keyed by names without indices, and `members_` by names with them.
  llvm::StringMap<Declared> families_;
  llvm::StringMap<Storage> members_;
};

}  // namespace gtc::gt_frontend

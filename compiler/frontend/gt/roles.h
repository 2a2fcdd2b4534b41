// Declares and resolves the roles of a spec, and its families of roles.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/numbers.h"

namespace gtc::gt_frontend {

/// The symbol table for roles. It adds each role to the protocol.
class Roles {
 public:
  Roles(Context& context, Numbers& numbers, Protocol& protocol)
      : context_(context), numbers_(numbers), protocol_(protocol) {}

  /// Declares a role or a family. Returns false if its name or size is unknown.
  bool declare(const tree::Role& role);

  /// Resolves a role or a whole family. On failure it reports an error, unless the cause is an
  /// unknown value.
  std::optional<RoleGroup> find(const tree::Role& role);

  /// Whether `name` is a role, a family or a `role` parameter.
  bool is_known(std::string_view name) const;
  std::string to_text(RoleGroup group) const;

  /// Warns of each role that was never looked up.
  void report_unused();

 private:
  struct Declared {
    std::string name;
    RoleGroup group;
    Span span;
    bool is_used = false;
  };

  bool reserve_name(const std::string& name, Span span);
  std::optional<RoleGroup> find_whole(const tree::Word& word);

  Context& context_;
  Numbers& numbers_;
  Protocol& protocol_;
  std::vector<Declared> declared_;
  llvm::StringMap<std::size_t> by_name_;
  /// Where each name was declared, to find duplicates. It includes the members of families, since a
  /// string such as "worker[1]" can spell one.
  llvm::StringMap<Span> places_;
};

}  // namespace gtc::gt_frontend

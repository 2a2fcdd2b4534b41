// The roles and families of roles that a spec declares.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/numbers.h"

namespace gtc::gt_frontend {

class Roles {
 public:
  Roles(Context& context, Numbers& numbers, Protocol& protocol)
      : context_(context), numbers_(numbers), protocol_(protocol) {}

  /// Returns false if its name or size is unknown.
  bool declare(const tree::Role& role);

  /// A lookup that fails has reported why, unless it depends on something unknown.
  std::optional<RoleGroup> find(const tree::Role& role);

  /// As a role, a family or a parameter.
  bool is_known(std::string_view name) const;
  std::string to_text(RoleGroup group) const;

  /// Warns of each that no lookup has found.
  void report_unused();

 private:
  struct Declared {
    std::string name;
    RoleGroup group;
    Span span;
    bool is_used = false;
  };

  bool claim(const std::string& name, Span span);
  std::optional<RoleGroup> find_whole(const tree::Word& word);

  Context& context_;
  Numbers& numbers_;
  Protocol& protocol_;
  std::vector<Declared> declared_;
  llvm::StringMap<std::size_t> by_name_;
  /// With the members of families, since a string can spell those too.
  llvm::StringMap<Span> places_;
};

}  // namespace gtc::gt_frontend

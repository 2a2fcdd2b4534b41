// Who sends the events of a symbol, and to whom.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <string_view>

#include "compiler/model/alphabet.h"

namespace gtc {

/// As far as the symbol's messages say.
struct Route {
  std::optional<RoleId> from = {};
  llvm::SmallVector<RoleId, 1> to = {};

  bool is_whole() const { return from && !to.empty(); }
  bool reaches(RoleId role) const { return llvm::is_contained(to, role); }
  bool involves(RoleId role) const { return from == role || reaches(role); }

  /// The sender first. The route must be whole.
  llvm::SmallVector<RoleId, 2> roles() const;
};

Route route_of(const Protocol& protocol, const Symbol& symbol);

/// For messages that are named by their labels: one that shares its label becomes `m from a to b`.
void name_by_routes(Protocol& protocol);

/// Throws Failure if there is none.
RoleId role_named(const Protocol& protocol, std::string_view name);

}  // namespace gtc

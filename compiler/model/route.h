// Routes: who sends the events of a symbol, and who receives them.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <string_view>

#include "compiler/model/alphabet.h"

namespace gtc {

/// The sender and the receivers of a symbol's events. Either is empty if none of the symbol's
/// messages specifies it.
struct Route {
  std::optional<RoleId> from = {};
  llvm::SmallVector<RoleId, 1> to = {};

  bool is_whole() const { return from && !to.empty(); }
  bool reaches(RoleId role) const { return llvm::is_contained(to, role); }
  bool involves(RoleId role) const { return from == role || reaches(role); }

  /// The sender and then the receivers. There must be a sender.
  llvm::SmallVector<RoleId, 2> roles() const;
};

Route route_of(const Protocol& protocol, const Symbol& symbol);

/// Whether the protocol has two roles and no role key, so that each event goes from one to the
/// other.
bool has_two_parties(const Protocol& protocol);
/// `route_of`, with the other role in place of a missing end if there are two parties.
Route implied_route_of(const Protocol& protocol, const Symbol& symbol);
/// Whether the symbol's messages give a role or a role key both as the sender and as a receiver.
bool names_both_ends(const Protocol& protocol, const Symbol& symbol);

/// Renames the messages that share a name to `m from a to b`. This is for notations in which a
/// message is named by its label.
void name_by_routes(Protocol& protocol);

/// Looks up a role that the user has named. Throws Failure if there is no such role.
RoleId role_named(const Protocol& protocol, std::string_view name);

}  // namespace gtc

// Maps the agents that a log names to a protocol's roles, for `--agent` and `--bind-roles`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/engine/classifier.h"

namespace gtc::monitor {

struct Binding {
  std::string agent;
  RoleId role;

  bool operator==(const Binding&) const = default;
};

/// The roles that one conversation has bound so far. No agent and no role is in it twice.
using Bindings = std::vector<Binding>;

/// The two sides of an `--agent` option. Throws Failure if it lacks one.
std::pair<std::string, std::string> split_agent(const std::string& option);

/// The bindings that the options give, and the rules by which a conversation adds its own.
class RoleBindings {
 public:
  /// Stands in a route for an agent that plays no role. No role has this name, which is not UTF-8.
  static constexpr std::string_view no_role = "\xff";

  /// `agents` are the options ROLE=NAME. Throws Failure if one makes no sense.
  RoleBindings(const Protocol& protocol, const std::vector<std::string>& agents, bool binds_roles);

  /// True if the log calls its agents by the names of their roles, so that nothing is mapped.
  bool is_literal() const { return !binds_roles_ && role_of_.empty(); }

  /// The ways in which `bound` could grow so that the event's route is that of a message with its
  /// label. Those that bind the most roles come first.
  std::vector<Bindings> extensions(const Observation& event, const Bindings& bound) const;

  /// The route with each agent replaced by the name of its role, or by `no_role`.
  Route roles(const Route& agents, const Bindings& bound) const;

  /// Whether `given`, a part of what `roles` returns, has exactly the `wanted` roles. An agent
  /// without a role can stand for any role that is free.
  bool can_play(llvm::ArrayRef<std::string_view> given, llvm::ArrayRef<RoleId> wanted,
                const Bindings& bound) const;
  /// Whether `given`, a name in what `roles` returns, is an agent without a role, as the value of a
  /// role key is.
  bool is_outsider(std::string_view given) const {
    return !given.empty() && role_named_.count(given) == 0;
  }
  /// Whether the conversation has yet to decide who plays `role`.
  bool is_free(RoleId role, const Bindings& bound) const {
    return binds_roles_ && players(role, bound).empty();
  }

  /// The agents that the options or the conversation have bound to `role`.
  std::vector<std::string> players(RoleId role, const Bindings& bound) const;

 private:
  void add_agent(const std::string& option);
  std::optional<RoleId> role_of(std::string_view agent, const Bindings& bound) const;
  bool bind(llvm::ArrayRef<std::string_view> agents, llvm::ArrayRef<RoleId> roles,
            Bindings& bound) const;

  const Protocol& protocol_;
  bool binds_roles_;
  llvm::StringMap<RoleId> role_named_;
  llvm::StringMap<RoleId> role_of_;
  IdVector<RoleId, std::vector<std::string>> agents_;
};

}  // namespace gtc::monitor

// Reads the route of an event, with the roles in place of the agents that play them.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>
#include <string_view>
#include <vector>

#include "monitor/learn/observed.h"
#include "monitor/log/mapping.h"
#include "monitor/loop/options.h"

namespace gtc::learn {

/// It names the agents as monitor::RoleBindings will, given the draft and the same options. With
/// `--bind-roles`, the agents of a conversation are `role1`, `role2` and so on, as they appear.
class RouteReader {
 public:
  /// The agents to which one conversation has given roles.
  using Cast = std::vector<std::string>;

  /// Throws Failure if an `--agent` makes no sense.
  RouteReader(const monitor::LoopOptions& options, monitor::Mapping& mapping);

  /// The result is valid until the next call, and as long as the record. `cast` is null without
  /// `--bind-roles`.
  RouteOf<std::string_view> read(const monitor::Record& record, Cast* cast);

  const std::vector<std::string>& given_roles() const { return given_roles_; }

 private:
  std::string_view role_of(std::string_view agent, Cast* cast) const;
  std::string_view read_receivers(const monitor::Cell& cell, Cast* cast);

  monitor::SlotId from_;
  monitor::SlotId to_;
  monitor::SlotId performative_;
  llvm::StringMap<std::string> role_of_;
  std::vector<std::string> given_roles_;
  std::vector<std::string> free_roles_;
  std::string receivers_;
};

}  // namespace gtc::learn

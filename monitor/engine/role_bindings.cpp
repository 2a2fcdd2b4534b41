#include "monitor/engine/role_bindings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {

std::pair<std::string, std::string> split_agent(const std::string& option) {
  const std::string text = valid_utf8(option);
  const auto [name, agent] = llvm::StringRef(text).split('=');
  if (name.empty() || agent.empty())
    throw Failure(Code::usage, concat("`--agent` takes ROLE=NAME, not ", ticked(text)));
  return {name.str(), agent.str()};
}

RoleBindings::RoleBindings(const Protocol& protocol, const std::vector<std::string>& agents,
                           bool binds_roles)
    : protocol_(protocol), binds_roles_(binds_roles), agents_(protocol.roles.size()) {
  for (const RoleId role : protocol.roles.ids()) role_named_[protocol.roles[role].name] = role;
  for (const std::string& option : agents) add_agent(option);
}

void RoleBindings::add_agent(const std::string& option) {
  const auto [name, agent] = split_agent(option);
  const auto role = role_named_.find(name);
  if (role == role_named_.end()) {
    for (const Key& key : protocol_.keys) {
      if (key.type != Key::Type::role || key.name != name) continue;
      throw Failure(Code::usage, concat(ticked(name), " is a key, not a role"), {{key.span}},
                    "it takes any agent that plays no role, so leave out this `--agent`");
    }
    std::vector<std::string> names;
    for (const Role& each : protocol_.roles) names.push_back(each.name);
    throw Failure(
        Code::usage, concat(protocol_.name, " has no role ", ticked(name)),
        names.empty() ? "" : "the role comes first, and is one of " + abridged(names, 20));
  }
  if (role_of_.try_emplace(agent, role->second).first->second != role->second)
    throw Failure(Code::usage, concat(ticked(agent), " cannot play two roles"));
  agents_[role->second].push_back(agent);
}

std::optional<RoleId> RoleBindings::role_of(std::string_view agent, const Bindings& bound) const {
  if (const auto given = role_of_.find(agent); given != role_of_.end()) return given->second;
  if (binds_roles_) {
    const auto binding = std::ranges::find(bound, agent, &Binding::agent);
    return binding == bound.end() ? std::nullopt : std::optional(binding->role);
  }
  const auto named = role_named_.find(agent);
  if (named == role_named_.end() || !agents_[named->second].empty()) return std::nullopt;
  return named->second;
}

std::vector<std::string> RoleBindings::players(RoleId role, const Bindings& bound) const {
  const auto binding = std::ranges::find(bound, role, &Binding::role);
  return binding == bound.end() ? agents_[role] : std::vector{binding->agent};
}

bool RoleBindings::can_play(llvm::ArrayRef<std::string_view> given, llvm::ArrayRef<RoleId> wanted,
                            const Bindings& bound) const {
  std::multiset<std::string_view> names;
  for (const RoleId role : wanted)
    names.insert(is_free(role, bound) ? no_role : protocol_.roles[role].name);
  return names == std::multiset(given.begin(), given.end());
}

/// Gives the free roles to the agents that have none, in order. Returns whether the agents then
/// play exactly these roles.
bool RoleBindings::bind(llvm::ArrayRef<std::string_view> agents, llvm::ArrayRef<RoleId> roles,
                        Bindings& bound) const {
  if (agents.size() != roles.size()) return false;
  const RoleId* free = roles.begin();
  for (const std::string_view agent : agents) {
    if (const std::optional<RoleId> role = role_of(agent, bound)) {
      if (llvm::is_contained(roles, *role)) continue;
      return false;
    }
    free = std::find_if(free, roles.end(), [&](RoleId id) { return players(id, bound).empty(); });
    if (agent.empty() || free == roles.end()) return false;
    bound.push_back({std::string(agent), *free});
  }
  return true;
}

std::vector<Bindings> RoleBindings::extensions(const Observation& event,
                                               const Bindings& bound) const {
  const auto is_new = [&](std::string_view agent) {
    return !agent.empty() && !role_of(agent, bound);
  };
  const Route& route = event.route;
  std::vector<Bindings> found;
  if (!binds_roles_ || (!is_new(route.from) && llvm::none_of(route.to, is_new))) return found;
  for (const Message& message : protocol_.messages) {
    if (!has_label(message, event.label)) continue;
    Bindings grown = bound;
    if (message.from && !bind(route.from, *message.from, grown)) continue;
    if (!message.to.empty() && !bind(route.to, message.to, grown)) continue;
    if (grown.size() > bound.size() && (found.empty() || found.back() != grown))
      found.push_back(std::move(grown));
  }
  std::ranges::stable_sort(found, std::greater(), &Bindings::size);
  return found;
}

Route RoleBindings::roles(const Route& agents, const Bindings& bound) const {
  const auto name = [&](std::string_view agent) {
    if (agent.empty()) return agent;
    const std::optional<RoleId> role = role_of(agent, bound);
    return role ? std::string_view(protocol_.roles[*role].name) : no_role;
  };
  Route route{name(agents.from), {}};
  llvm::transform(agents.to, std::back_inserter(route.to), name);
  return route;
}

}  // namespace gtc::monitor

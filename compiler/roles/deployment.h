// A protocol deployed as one process for each role. A role's process is its view, which is the
// protocol projected on it, or else an agent, which is a spec that someone wrote for that role.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/model/joint_alphabet.h"
#include "compiler/roles/unfolding.h"

namespace gtc {

using Agents = std::map<RoleId, const Dfa*>;

/// The processes of all the roles. Its labels are the symbols of the JointAlphabet of the protocol
/// and the agents, whose Dfas must all outlive it. If one of those has data or timers, or leaves a
/// sender or a receiver open, they are the labels of an Unfolding.
class Deployment {
 public:
  /// `size` is for an unfolding. Throws Failure if a spec cannot be projected, or an agent has a
  /// message of other roles.
  Deployment(const Dfa& spec, const Agents& agents, std::size_t size, WorkBudget& work);

  const Dfa& spec() const { return *parties_.front(); }
  const Protocol& protocol() const { return spec().protocol(); }
  const Network& network() const { return network_; }
  /// Null if the specs did not need one.
  const Unfolding* unfolding() const { return unfolding_ ? &*unfolding_ : nullptr; }
  /// Whether the network has all the runs of the specs.
  bool is_complete() const { return !unfolding_ || unfolding_->is_complete(); }
  /// The protocol's automaton with its timeouts, from which the views are made.
  const Automaton& whole() const { return unfolding_ ? whole_ : network_.global; }

  IdRange<RoleId> roles() const { return roles_.ids(); }
  const Role& role(RoleId id) const { return roles_[id]; }
  bool has_agents() const { return parties_.size() > 1; }
  bool is_agent(RoleId role) const { return party_of_.contains(role); }
  /// The protocol's projection on a role, before minimisation.
  const Exploration& view(RoleId role) const { return views_[role]; }

  const std::string& name(RoleId role) const { return roles_[role].name; }
  /// The label's name in the protocol, or else in the first agent that has its events.
  const std::string& name(LabelId label) const;
  std::vector<std::string> names(const Trace& trace) const;
  /// "shop sends accept", "shop receives order" or "lapse fires for shop".
  std::string describe(RoleEvent event) const;
  /// If the protocol and the event's agent each have a message with the event's label, but declare
  /// it differently, returns the two declarations.
  std::optional<std::pair<std::string, std::string>> clash(RoleEvent event) const;

  /// The place at which the protocol takes `label` after `trace`. With an `agent`, the place in
  /// that role's agent.
  std::optional<Span> place(const Trace& trace, LabelId label,
                            std::optional<RoleId> agent = std::nullopt) const;
  /// A help text that tells how to draw the role's view.
  std::string hint_at_view(RoleId role) const;
  /// The place of `main` in the protocol, or in that role's agent.
  Span main_of(std::optional<RoleId> agent = std::nullopt) const;

 private:
  SymbolId joint_symbol(LabelId label) const {
    return unfolding_ ? unfolding_->event(label).symbol : symbol_of(label);
  }
  Automaton in_joint_labels(std::size_t party) const;
  Exploration view_with_timeouts(RoleId role, WorkBudget& work);
  void check_agent(RoleId role, const Automaton& local) const;

  const Budget& budget_;
  /// The protocol, and then the agents.
  std::vector<const Dfa*> parties_;
  std::map<RoleId, std::size_t> party_of_;
  std::optional<JointAlphabet> joint_;
  std::optional<Unfolding> unfolding_;
  IdVector<RoleId, Role> roles_;
  Automaton whole_;
  Network network_;
  IdVector<RoleId, Exploration> views_;
};

}  // namespace gtc

// A protocol with a process for each role: its own view, or an agent that someone wrote.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/dfa/dfa.h"
#include "compiler/model/joint_alphabet.h"
#include "compiler/roles/channel_system.h"

namespace gtc {

/// Throws Failure, with the place, unless the spec can be projected.
void check_projectable(const Dfa& spec);

/// Its labels are the joint symbols of the protocol and the agents, which must all outlive it.
class Deployment {
 public:
  /// Throws Failure if a spec cannot be projected, or an agent has a message of other roles.
  Deployment(const Dfa& spec, const std::map<RoleId, const Dfa*>& agents, WorkBudget& work);

  const Protocol& protocol() const { return parties_.front()->protocol(); }
  const Network& network() const { return network_; }
  bool has_agents() const { return parties_.size() > 1; }
  bool is_agent(RoleId role) const { return party_of_.contains(role); }
  /// The projection on a role, not minimised.
  const Exploration& view(RoleId role) const { return views_[role]; }

  const std::string& name(RoleId role) const { return protocol().roles[role].name; }
  /// As the protocol names it, or else an agent.
  const std::string& name(LabelId label) const;
  std::vector<std::string> names(const Trace& trace) const;
  /// The protocol's message and that of the event's agent, if they have its event's label but are
  /// not alike.
  std::optional<std::pair<std::string, std::string>> clash(RoleEvent event) const;

  /// Where the protocol takes `label` after `trace`, or where a role's agent does.
  std::optional<Span> place(const Trace& trace, LabelId label,
                            std::optional<RoleId> agent = std::nullopt) const;
  std::string hint_at_view(RoleId role) const;
  Span main_of(std::optional<RoleId> agent = std::nullopt) const;

 private:
  Automaton in_joint_labels(std::size_t party) const;
  void check_agent(RoleId role, const Automaton& local) const;

  const Budget& budget_;
  /// The protocol first.
  std::vector<const Dfa*> parties_;
  std::map<RoleId, std::size_t> party_of_;
  std::optional<JointAlphabet> joint_;
  Network network_;
  IdVector<RoleId, Exploration> views_;
};

}  // namespace gtc

// Reduces an information protocol to a finite model that can be verified. The model is plain BSPL,
// with one binding of each key and a fixed number of members in each set role.
//
// There are three steps: make_agent_set() creates the agents, role_assignments() lists the ways in
// which they can play the subroles, and reduce() writes the protocol out for one of those ways.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <string>
#include <vector>

#include "compiler/model/bspl.h"

namespace gtc::bspl {

enum class AgentId : std::uint32_t {};
using Agents = llvm::SmallVector<AgentId, 2>;

/// The agents that play each role. The entry of a parameter that is not a role is empty.
using RoleAssignment = IdVector<ParameterId, Agents>;

/// Identifies one copy of a message or a parameter. A key subrole stands for each member of its set
/// in turn, so whatever has it in its key is copied for each member. This maps each such subrole to
/// the member in this copy.
using Members = std::map<ParameterId, AgentId>;

/// The agents of the model.
struct AgentSet {
  IdVector<AgentId, std::string> names;
  /// The players of each role that is not a subrole.
  RoleAssignment assignment;
  /// The number of members in each set role, or 0 if the protocol has none.
  std::size_t set_size = 0;
};

/// Creates one agent for each plain role, and `set_size` agents for each set role. A `set_size` of
/// 0 asks for the default, which is the greatest number of subroles that any set has, and at least
/// 2.
AgentSet make_agent_set(const Protocol& protocol, std::size_t set_size);

/// Returns each way to choose the members of the subroles that send, receive or are in a key. A key
/// subrole, and any subrole whose members make no difference, gets all the members of its set. With
/// `is_up_to_symmetry`, assignments that differ only by swapping members are listed once. Throws
/// TooLarge past `max_role_assignments`.
std::vector<RoleAssignment> role_assignments(const Protocol& protocol, const AgentSet& agent_set,
                                             bool is_up_to_symmetry);

/// Returns the copies of a message: each way to choose one member for each key subrole in its key
/// or in the keys of its parameters. Throws TooLarge.
std::vector<Members> copies_of(const Protocol& protocol, const RoleAssignment& assignment,
                               const Schema& schema);

/// A fact is one copy of a parameter. The model tracks only whether it is bound and who knows it,
/// and not its value.
enum class FactId : std::uint32_t {};

/// A protocol written out for one role assignment. Each message is sent at most once.
struct Reduced {
  struct Fact {
    /// The parameter that this is a copy of. It is absent for an extra fact that only keeps a
    /// message from being sent twice; see Note [Senders].
    std::optional<ParameterId> origin;
    Members members = {};
    /// Whether every agent knows it from the start, as an `in` of the protocol.
    bool is_given = false;
    /// Whether a complete enactment must bind it, as an `out` of the protocol.
    bool is_goal = false;
    /// Whether it is a key that gets a new value from each message that generates it. Only one
    /// message can do so in an enactment, since a second would start another.
    bool is_fresh = false;
    /// Whether all agents that bind it must give it the same value, so that they cannot conflict.
    bool is_settled = false;
  };

  /// One copy of a message schema.
  struct Message {
    bool reaches(AgentId agent) const { return agent != from && llvm::is_contained(to, agent); }
    /// The facts that a receiver learns.
    auto carried() const { return llvm::concat<const FactId>(ins, outs); }
    /// The facts that the sender must know.
    auto required() const { return llvm::concat<const FactId>(ins, needs); }
    /// The facts that the sender must not know.
    auto denied() const { return llvm::concat<const FactId>(outs, nils); }

    SchemaId origin;
    Members members;
    AgentId from;
    /// The receivers, sorted. They may include the sender.
    Agents to;
    std::vector<FactId> ins = {};
    std::vector<FactId> outs = {};
    std::vector<FactId> nils = {};
    /// Facts that the sender must know but does not pass on: the set from which it binds a subrole.
    std::vector<FactId> needs = {};
  };

  RoleAssignment assignment;
  IdVector<FactId, Fact> facts = {};
  std::vector<Message> messages = {};
};

/// Writes the protocol out for one role assignment. It adds its work to `spent`, which callers
/// share among all the assignments, and throws TooLarge once that exceeds `max_expansion_steps`.
Reduced reduce(const Protocol& protocol, RoleAssignment assignment, std::size_t& spent);

/// Returns the agents that play `role` in the copy of a message that `members` identifies.
Agents players(const RoleAssignment& assignment, const Members& members, ParameterId role);

}  // namespace gtc::bspl

// The small model of an information protocol: plain BSPL, for one binding of each key and for sets
// of a given size.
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

/// Who plays each role. It is empty for a parameter that is none.
using RoleAssignment = IdVector<ParameterId, Agents>;

/// The member that each key subrole stands for, in one copy of a message or a parameter.
using Members = std::map<ParameterId, AgentId>;

/// The agents, and who plays the roles that are no subroles.
struct AgentSet {
  IdVector<AgentId, std::string> names;
  RoleAssignment assignment;
  /// 0 if there is no set.
  std::size_t set_size = 0;
};

/// A `set_size` of 0 stands for the most subroles that a set has, and at least 2.
AgentSet make_agent_set(const Protocol& protocol, std::size_t set_size);

/// Each way to choose the members of the subroles that send or receive. A key subrole has all those
/// of its set. Throws TooLarge past `max_role_assignments`.
std::vector<RoleAssignment> role_assignments(const Protocol& protocol, const AgentSet& agent_set,
                                             bool is_up_to_symmetry);

/// Each way to choose one member for each key subrole that the message or its parameters have.
std::vector<Members> copies_of(const Protocol& protocol, const RoleAssignment& assignment,
                               const Schema& schema);

/// One copy of a parameter.
enum class FactId : std::uint32_t {};

struct Reduced {
  struct Fact {
    /// None if it only keeps a message from being sent twice.
    std::optional<ParameterId> origin;
    Members members = {};
    bool is_given = false;
    bool is_goal = false;
    /// Only one message generates it: another would start another enactment.
    bool is_fresh = false;
    /// All who bind it must give it the same value.
    bool is_settled = false;
  };

  struct Message {
    bool reaches(AgentId agent) const { return agent != from && llvm::is_contained(to, agent); }
    auto carried() const { return llvm::concat<const FactId>(ins, outs); }
    auto required() const { return llvm::concat<const FactId>(ins, needs); }
    auto denied() const { return llvm::concat<const FactId>(outs, nils); }

    SchemaId origin;
    Members members;
    AgentId from;
    /// Sorted.
    Agents to;
    std::vector<FactId> ins = {};
    std::vector<FactId> outs = {};
    std::vector<FactId> nils = {};
    /// The sender must know these too, but does not pass them on.
    std::vector<FactId> needs = {};
  };

  RoleAssignment assignment;
  IdVector<FactId, Fact> facts = {};
  std::vector<Message> messages = {};
};

/// `spent` counts towards a limit for all the assignments together, past which it throws TooLarge.
Reduced reduce(const Protocol& protocol, RoleAssignment assignment, std::size_t& spent);

/// Those who play `role` in that copy of a message.
Agents players(const RoleAssignment& assignment, const Members& members, ParameterId role);

}  // namespace gtc::bspl

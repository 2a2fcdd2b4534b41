#include "compiler/bspl/reduce.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>
#include <cassert>
#include <ranges>
#include <set>
#include <utility>

#include "compiler/support/digraph.h"
#include "compiler/support/limits.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

constexpr const char* smaller_sets = "lower `--set-size`, or use fewer subroles";

void spend_on_copies(std::size_t& spent, std::size_t steps) {
  spent += steps;
  if (spent > max_expansion_steps)
    throw TooLarge("the protocol is too large once each member has its copies", smaller_sets);
}

/// Returns the subroles, each after its set if that is a subrole too.
std::vector<ParameterId> subroles_of(const Protocol& protocol) {
  Digraph sets;
  for (const Parameter& each : protocol.parameters) {
    sets.emplace_back();
    if (each.superrole) sets.back().push_back(index(*each.superrole));
  }
  std::vector<ParameterId> subroles;
  for (const std::uint32_t each : successors_first(sets)) {
    if (!sets[each].empty()) subroles.push_back(id_at<ParameterId>(each));
  }
  return subroles;
}

/// Returns the greatest number of direct and indirect subroles that a set has, but at least 2 and
/// at most `max_set_size`.
std::size_t most_subroles(const Protocol& protocol) {
  IdVector<ParameterId, std::size_t> counts(protocol.parameters.size());
  std::size_t most = 2;
  for (const std::vector<ParameterId> subroles = subroles_of(protocol);
       const ParameterId id : llvm::reverse(subroles))
    most = std::max(most, counts[protocol.parameters[id].superrole.value()] += 1 + counts[id]);
  return std::min(most, max_set_size);
}

/// Groups the members of `set` by which of the `earlier` subroles they play. The members of one
/// group are interchangeable.
std::vector<Agents> alike_members(const RoleAssignment& assignment, ParameterId set,
                                  llvm::ArrayRef<ParameterId> earlier) {
  std::map<std::vector<bool>, Agents> classes;
  for (const AgentId member : assignment[set]) {
    std::vector<bool> lacks;
    for (const ParameterId role : earlier)
      lacks.push_back(!llvm::is_contained(assignment[role], member));
    classes[lacks].push_back(member);
  }
  const auto members = std::views::values(classes);
  return {members.begin(), members.end()};
}

void check_assignment_count(std::size_t count) {
  if (count <= max_role_assignments) return;
  throw TooLarge(concat("there are more than ", counted(max_role_assignments, "way"),
                        " to choose the members of the subroles"),
                 smaller_sets);
}

/// Returns the choices for a subrole, given classes of interchangeable members. A single subrole
/// takes the first member of one class. A set takes the first few of each class, and at least one
/// in all.
std::vector<Agents> choices_among(const std::vector<Agents>& classes, bool is_set) {
  std::vector<Agents> choices(1);
  for (const Agents& members : classes) {
    const std::size_t extended = is_set ? choices.size() : 1;
    for (std::size_t count = 1; count <= (is_set ? members.size() : 1); ++count) {
      for (std::size_t i = 0; i < extended; ++i) {
        Agents more = choices[i];
        llvm::append_range(more, llvm::ArrayRef(members).take_front(count));
        std::ranges::sort(more);
        choices.push_back(std::move(more));
      }
      check_assignment_count(choices.size() - 1);
    }
  }
  choices.erase(choices.begin());
  return choices;
}

/// Returns the roles whose members make a difference: those that send, receive or are in a
/// message's key, and the sets that they are subroles of.
std::set<ParameterId> parties_of(const Protocol& protocol) {
  std::set<ParameterId> parties;
  const auto add = [&](std::optional<ParameterId> role) {
    while (role && parties.insert(*role).second) role = protocol.parameters[*role].superrole;
  };
  for (const Schema& schema : protocol.schemas) {
    add(schema.sender);
    std::ranges::for_each(schema.receivers, add);
    std::ranges::for_each(schema.key, add);
  }
  return parties;
}

// Note [Senders]
//
// In Splee a role is a parameter, and a message need not adorn its sender's role. Sending then
// binds the role, unless the sender already knows it. Plain BSPL has no such adornment, so the
// message becomes two variants: one has the role as `in`, and the other as `out`.
//
// After sending the `out` variant the sender knows its role, and could send the `in` variant too.
// Any other `out` that the two share prevents that. If there is none, an extra fact is added for
// it.
//
// Nearly always, the message's other parameters show which variant applies, and only that one is
// kept. The sender surely knows its role if it cannot learn one of the message's `in`s without it.
// It surely does not if it cannot learn the role without one of the message's `out`s.

/// Implements reduce(). It first drafts every copy of every message, since choosing the variants of
/// one depends on all the others.
class Reducer {
 public:
  Reducer(const Protocol& protocol, RoleAssignment assignment, std::size_t& spent)
      : protocol_(protocol), reduced_{std::move(assignment)}, spent_(spent) {}

  Reduced run() && {
    spend_on_copies(spent_, protocol_.parameters.size());
    for (const SchemaId id : protocol_.schemas.ids()) {
      for (const Members& members :
           copies_of(protocol_, reduced_.assignment, protocol_.schemas[id]))
        add_draft(id, members);
    }
    for (const ParameterId id : protocol_.parameters.ids()) {
      // A parameter that no message has still needs a fact, since it may be a goal.
      const auto copy = facts_.lower_bound({id, {}});
      if (!protocol_.parameters[id].is_static_role &&
          (copy == facts_.end() || copy->first.first != id))
        fact(id, {});
    }
    for (const Draft& draft : drafts_) add_variants(draft);
    return std::move(reduced_);
  }

 private:
  /// A copy of a message, before its variants are chosen.
  struct Draft {
    Reduced::Message message;
    /// The sender's role, if the message does not adorn it.
    std::optional<FactId> sender = {};
    /// The set that the sender must know in order to bind that role.
    std::optional<FactId> set = {};
  };

  /// Which other facts come with a given fact, in the messages that one agent sends or receives.
  struct Cooccurrence {
    /// The facts that every message with the given fact carries, sorted. Absent if no message has
    /// it.
    std::optional<std::vector<FactId>> always_with;
    /// The facts that the agent can learn from a message without the given fact.
    llvm::DenseSet<std::uint32_t> ever_without;
  };

  /// Returns the copy of a parameter for `members`, and creates it if it is new. Subroles that are
  /// not in the parameter's key are ignored.
  FactId fact(ParameterId id, Members members) {
    const Parameter& parameter = protocol_.parameters[id];
    std::erase_if(members, [&](const auto& member) {
      return !std::ranges::binary_search(parameter.key, member.first);
    });
    const auto [entry, is_new] = facts_.try_emplace({id, members});
    if (!is_new) return entry->second;
    return entry->second = reduced_.facts.add(
               {.origin = id,
                .members = std::move(members),
                .is_given = parameter.adornment == Adornment::in,
                .is_goal = parameter.adornment == Adornment::out,
                .is_fresh = protocol_.is_fresh(id),
                .is_settled = parameter.is_key_subrole() || protocol_.is_alias(id)});
  }

  void add_draft(SchemaId id, const Members& members) {
    const Schema& schema = protocol_.schemas[id];
    std::vector<AgentId> to;
    for (const ParameterId role : schema.receivers)
      llvm::append_range(to, players(reduced_.assignment, members, role));
    to = sorted_set(std::move(to));
    spend_on_copies(spent_, (1 + schema.uses.size()) * to.size());
    assert(!players(reduced_.assignment, members, schema.sender).empty() && "each role is played");
    Draft draft{{id, members, players(reduced_.assignment, members, schema.sender).front(),
                 Agents(to.begin(), to.end())}};
    Reduced::Message& message = draft.message;
    for (const Use& use : schema.uses) {
      const FactId own = fact(use.parameter, members);
      const std::optional<ParameterId> set = protocol_.set_needed(schema, use);
      if (use.adornment == Adornment::any) {
        draft.sender = own;
        if (set) draft.set = fact(*set, members);
        continue;
      }
      if (set) message.needs.push_back(fact(*set, members));
      if (use.adornment == Adornment::in) message.ins.push_back(own);
      if (use.adornment == Adornment::out) message.outs.push_back(own);
      if (use.adornment == Adornment::nil) message.nils.push_back(own);
    }
    seen_by_[message.from].push_back(drafts_.size());
    for (const AgentId receiver : message.to) seen_by_[receiver].push_back(drafts_.size());
    drafts_.push_back(std::move(draft));
  }

  const Cooccurrence& cooccurrence(AgentId agent, FactId fact) {
    const auto [entry, is_new] = cooccurrences_.try_emplace({agent, fact});
    Cooccurrence& found = entry->second;
    if (!is_new) return found;
    for (const std::size_t number : seen_by_[agent]) {
      const Draft& draft = drafts_[number];
      std::vector<FactId> carried = draft.message.ins;
      llvm::append_range(carried, draft.message.outs);
      if (draft.sender) carried.push_back(*draft.sender);
      spend_on_copies(spent_, carried.size());
      std::ranges::sort(carried);
      if (!std::ranges::binary_search(carried, fact)) {
        for (const FactId each : carried) {
          if (draft.message.from != agent || !llvm::is_contained(draft.message.ins, each))
            found.ever_without.insert(index(each));
        }
      } else if (found.always_with) {
        std::erase_if(*found.always_with,
                      [&](FactId each) { return !std::ranges::binary_search(carried, each); });
      } else {
        found.always_with = std::move(carried);
      }
    }
    return found;
  }

  /// Whether the sender knows `fact` whenever it can send `message`. See Note [Senders].
  bool surely_knows(const Reduced::Message& message, FactId fact) {
    return reduced_.facts[fact].is_given || llvm::any_of(message.ins, [&](FactId each) {
             return !reduced_.facts[each].is_given &&
                    !cooccurrence(message.from, fact).ever_without.contains(index(each));
           });
  }

  /// Whether the sender is unaware of `fact` whenever it can send `message`.
  bool surely_lacks(const Reduced::Message& message, FactId fact) {
    const std::vector<FactId>& others = cooccurrence(message.from, fact).always_with.value();
    return llvm::any_of(message.outs,
                        [&](FactId each) { return std::ranges::binary_search(others, each); });
  }

  /// Adds the one or two messages that a draft stands for. See Note [Senders].
  void add_variants(const Draft& draft) {
    Reduced::Message knowing = draft.message;
    std::erase_if(knowing.needs, [&](FactId set) { return surely_knows(draft.message, set); });
    if (!draft.sender || surely_knows(knowing, *draft.sender)) {
      if (draft.sender) knowing.ins.push_back(*draft.sender);
      reduced_.messages.push_back(std::move(knowing));
      return;
    }
    const bool may_know = !surely_lacks(knowing, *draft.sender);
    if (may_know && knowing.outs.empty()) knowing.outs.push_back(reduced_.facts.add({}));
    Reduced::Message binding = knowing;
    binding.outs.push_back(*draft.sender);
    if (draft.set && !surely_knows(knowing, *draft.set)) binding.needs.push_back(*draft.set);
    knowing.ins.push_back(*draft.sender);
    reduced_.messages.push_back(std::move(binding));
    if (may_know) reduced_.messages.push_back(std::move(knowing));
  }

  const Protocol& protocol_;
  Reduced reduced_;
  std::size_t& spent_;
  std::map<std::pair<ParameterId, Members>, FactId> facts_;
  std::vector<Draft> drafts_;
  /// For each agent, the positions in `drafts_` of the messages that it sends or receives.
  std::map<AgentId, std::vector<std::size_t>> seen_by_;
  std::map<std::pair<AgentId, FactId>, Cooccurrence> cooccurrences_;
};

}  // namespace

AgentSet make_agent_set(const Protocol& protocol, std::size_t set_size) {
  AgentSet agent_set{{}, RoleAssignment(protocol.parameters.size())};
  llvm::StringSet<> taken;
  for (const Parameter& each : protocol.parameters) taken.insert(each.name);
  for (const ParameterId id : protocol.parameters.ids()) {
    const Parameter& role = protocol.parameters[id];
    if (!role.is_role || role.superrole) continue;
    if (!role.is_set) {
      agent_set.assignment[id] = {agent_set.names.add(role.name)};
      continue;
    }
    if (agent_set.set_size == 0)
      agent_set.set_size = set_size != 0 ? set_size : most_subroles(protocol);
    for (std::size_t member = 1; member <= agent_set.set_size; ++member) {
      std::string name = concat(role.name, member);
      while (!taken.insert(name).second) name += '_';
      agent_set.assignment[id].push_back(agent_set.names.add(std::move(name)));
    }
  }
  return agent_set;
}

std::vector<RoleAssignment> role_assignments(const Protocol& protocol, const AgentSet& agent_set,
                                             bool is_up_to_symmetry) {
  const std::set<ParameterId> parties = parties_of(protocol);
  std::vector<RoleAssignment> assignments{agent_set.assignment};
  std::vector<ParameterId> chosen;
  std::size_t spent = 0;
  for (const ParameterId id : subroles_of(protocol)) {
    const Parameter& role = protocol.parameters[id];
    const ParameterId set = role.superrole.value();
    if (role.is_key_subrole() || !parties.contains(id)) {
      for (RoleAssignment& assignment : assignments) assignment[id] = assignment[set];
      continue;
    }
    std::vector<RoleAssignment> extended;
    for (const RoleAssignment& assignment : assignments) {
      std::vector<Agents> classes;
      for (const AgentId member : assignment[set]) classes.push_back({member});
      if (is_up_to_symmetry) classes = alike_members(assignment, set, chosen);
      for (Agents& members : choices_among(classes, role.is_set)) {
        spend_on_copies(spent, assignment.size());
        extended.emplace_back(assignment)[id] = std::move(members);
      }
      check_assignment_count(extended.size());
    }
    assignments = std::move(extended);
    chosen.push_back(id);
  }
  return assignments;
}

std::vector<Members> copies_of(const Protocol& protocol, const RoleAssignment& assignment,
                               const Schema& schema) {
  Key key = schema.key;
  for (const Use& use : schema.uses)
    llvm::append_range(key, protocol.parameters[use.parameter].key);
  std::vector<Members> copies(1);
  std::size_t spent = 0;
  for (const ParameterId role : sorted_set(std::move(key))) {
    if (!protocol.parameters[role].is_key_subrole()) continue;
    std::vector<Members> extended;
    for (const Members& copy : copies) {
      spend_on_copies(spent, (1 + copy.size()) * assignment[role].size());
      for (const AgentId member : assignment[role]) extended.emplace_back(copy)[role] = member;
    }
    copies = std::move(extended);
  }
  return copies;
}

Reduced reduce(const Protocol& protocol, RoleAssignment assignment, std::size_t& spent) {
  return Reducer(protocol, std::move(assignment), spent).run();
}

Agents players(const RoleAssignment& assignment, const Members& members, ParameterId role) {
  const auto member = members.find(role);
  return member == members.end() ? assignment[role] : Agents{member->second};
}

}  // namespace gtc::bspl

#include "compiler/roles/coherence.h"

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "compiler/automata/bits.h"
#include "compiler/automata/predecessors.h"

namespace gtc {
namespace {

RoleId sender_of(const Network& network, LabelId label) { return *network.routes[label].from; }
RoleId receiver_of(const Network& network, LabelId label) {
  return network.routes[label].to.front();
}

/// In search_overtaking(), a state is a word for the protocol's state, followed by a bit for each
/// role that is blocked.
bool is_blocked(Words state, RoleId role) {
  return read_bits(state, word_bits + index(role), 1) != 0;
}
void block(std::span<Word> state, RoleId role) { write_bits(state, word_bits + index(role), 1, 1); }

/// The successor function of search_overtaking(). A state is final if the message can be sent in
/// it.
GuardId expand_overtaking(const Network& network, RoleEvent reception, WorkBudget& work,
                          Words state, Successors& out) {
  const auto [receiver, message] = reception;
  const Route& wanted = network.routes[message];
  if (is_blocked(state, *wanted.from)) return GuardId::never;
  for (const auto [label, target] : network.global.edges(id_at<StateId>(state.front()))) {
    work.spend(10 + state.size());
    const Route& route = network.routes[label];
    if (label == message) return GuardId::always;
    // Another message in the same channel would be in front of the wanted one.
    if (route.from == wanted.from && route.reaches(receiver)) continue;
    const std::span<Word> next = out.add(label, state);
    next.front() = index(target);
    for (const RoleId role : route.to) {
      if (is_blocked(state, *route.from)) block(next, role);
    }
  }
  return GuardId::never;
}

std::vector<Word> only_receiver_blocked(const Network& network, StateId start, RoleId receiver) {
  std::vector<Word> state(2 + (network.locals.size() / word_bits));
  state.front() = index(start);
  block(state, receiver);
  return state;
}

/// Searches for a run from `start` in which a message gets to the front of its channel while its
/// receiver does nothing. The receiver is *blocked*, and so is any role that waits for a message
/// from a blocked role.
std::optional<Found> search_overtaking(const Network& network, StateId start, RoleEvent reception,
                                       WorkBudget& work) {
  const auto expand = [&](Words state, Successors& out) {
    return expand_overtaking(network, reception, work, state, out);
  };
  const std::vector<Word> first = only_receiver_blocked(network, start, reception.role);
  FunctionSystem system({first.size(), first, "project a smaller instance",
                         "the search for a message that overtakes"},
                        expand);
  work.spend(1000);
  return search(system, work.budget());
}

/// The events of the roles that are not blocked in such a run, followed by the send and the
/// reception of `message`. The result is empty if there is no such run.
std::vector<RoleEvent> find_overtaking(const Network& network, StateId start, LabelId message,
                                       WorkBudget& work) {
  const RoleId receiver = receiver_of(network, message);
  const std::optional<Found> found = search_overtaking(network, start, {receiver, message}, work);
  if (!found) return {};

  std::vector<Word> blocked = only_receiver_blocked(network, start, receiver);
  std::vector<RoleEvent> events;
  for (const LabelId label : found->trace) {
    const Route& route = network.routes[label];
    if (is_blocked(blocked, *route.from)) block(blocked, route.to.front());
    for (const RoleId role : route.roles()) {
      if (!is_blocked(blocked, role)) events.push_back({role, label});
    }
  }
  for (const RoleId role : network.routes[message].roles()) events.push_back({role, message});
  return events;
}

/// Checks the conditions for one role. A state of the role's view is a set of the protocol's
/// states, its *members*. The role cannot tell which member the protocol is in, so whatever its
/// view lets it do must be right in each of them.
class Coherence {
 public:
  Coherence(const Network& network, RoleId role, const Exploration& view, WorkBudget& work)
      : network_(network),
        global_(network.global),
        role_(role),
        view_(view),
        work_(work),
        unseen_(global_, [&](Edge edge) { return !network.routes[edge.label].involves(role); }),
        last_marked_(global_.state_count()) {
    work.spend(global_.edge_count());
  }

  std::optional<ProjectionError> find() {
    for (const StateId set : view_.graph.states()) {
      for (const Edge edge : view_.graph.edges(set)) {
        work_.spend(8 * view_.states[index(set)].size());
        const bool is_send = sender_of(network_, edge.label) == role_;
        if (std::optional<ProjectionError> found =
                is_send ? check_send(set, edge.label) : check_reception(set, edge.label))
          return found;
      }
    }
    return std::nullopt;
  }

 private:
  auto members(StateId set) const {
    return llvm::map_range(view_.states[index(set)],
                           [](Word word) { return id_at<StateId>(word); });
  }

  /// Checks that the role may send `label` in every member. Each must be able to get to that send
  /// through events that the role does not see, and none may have a message to the role next.
  std::optional<ProjectionError> check_send(StateId set, LabelId label) {
    mark_those_leading_to(set, label);
    for (const StateId member : members(set)) {
      std::vector<RoleEvent> rest;
      for (const Edge edge : global_.edges(member)) {
        if (receiver_of(network_, edge.label) == role_)
          rest = {{sender_of(network_, edge.label), edge.label}};
      }
      if (last_marked_[member] != mark_) {
        rest.clear();
      } else if (rest.empty()) {
        continue;
      }
      rest.push_back({role_, label});
      return make_error(set, member, rest);
    }
    return std::nullopt;
  }

  /// Marks the members of `set` that can get to an edge with `label` through events that the role
  /// does not see.
  void mark_those_leading_to(StateId set, LabelId label) {
    ++mark_;
    std::vector<StateId> stack;
    for (const StateId member : members(set)) {
      if (global_.after(member, label)) stack.push_back(member);
    }
    while (!stack.empty()) {
      const StateId state = stack.back();
      stack.pop_back();
      if (std::exchange(last_marked_[state], mark_) == mark_) continue;
      work_.spend(unseen_.of(state).size());
      for (const StateId source : unseen_.of(state)) {
        if (std::ranges::binary_search(view_.states[index(set)], index(source)))
          stack.push_back(source);
      }
    }
  }

  /// Checks that the role cannot receive `label` too early. In each member where it should first
  /// receive from another sender, `label` must not be able to overtake that message.
  std::optional<ProjectionError> check_reception(StateId set, LabelId label) {
    for (const StateId member : members(set)) {
      for (const auto [other, target] : global_.edges(member)) {
        const RoleId sender = sender_of(network_, other);
        if (receiver_of(network_, other) != role_ || sender == sender_of(network_, label) ||
            !searched_.emplace(target, label).second)
          continue;
        std::vector<RoleEvent> rest = find_overtaking(network_, target, label, work_);
        if (rest.empty()) continue;
        rest.insert(rest.begin(), {sender, other});
        return make_error(set, member, rest);
      }
    }
    return std::nullopt;
  }

  /// Returns an execution that leads the protocol to `member` and the role's view to `set`, with
  /// each message received at once, and then goes on with `rest`.
  ProjectionError make_error(StateId set, StateId member,
                             const std::vector<RoleEvent>& rest) const {
    const auto is_there = [&](StateId global, StateId local) {
      return global == member && local == set;
    };
    const Trace trace =
        trace_seen_as(global_, network_.routes, role_, view_.graph, is_there, work_.budget())
            .value();
    ProjectionError made;
    for (const LabelId label : trace) {
      for (const RoleId role : network_.routes[label].roles()) made.events.push_back({role, label});
    }
    llvm::append_range(made.events, rest);
    return made;
  }

  const Network& network_;
  const Automaton& global_;
  RoleId role_;
  const Exploration& view_;
  WorkBudget& work_;
  /// The protocol's edges that do not involve the role, backwards.
  Predecessors unseen_;
  /// A state is marked if its entry equals `mark_`, which saves clearing the marks between sends.
  IdVector<StateId, std::uint32_t> last_marked_;
  std::uint32_t mark_ = 0;
  std::set<std::pair<StateId, LabelId>> searched_;
};

}  // namespace

bool can_overtake(const Network& network, StateId start, RoleEvent reception, WorkBudget& work) {
  return search_overtaking(network, start, reception, work).has_value();
}

bool is_sender_driven(const Network& network) {
  if (llvm::is_contained(network.kinds, LabelKind::timeout)) return false;
  for (const StateId state : network.global.states()) {
    const Edges edges = network.global.edges(state);
    const auto is_simple = [&](Edge edge) {
      return network.routes[edge.label].to.size() == 1 &&
             sender_of(network, edge.label) == sender_of(network, edges.front().label);
    };
    if (network.global.is_final(state) != edges.empty() || !llvm::all_of(edges, is_simple))
      return false;
  }
  return true;
}

std::optional<ProjectionError> find_incoherence(const Network& network, RoleId role,
                                                const Exploration& view, WorkBudget& work) {
  assert(is_sender_driven(network) && "the conditions are exact only for such protocols");
  return Coherence(network, role, view, work).find();
}

}  // namespace gtc

#include "monitor/engine/numbering.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "compiler/model/notation.h"
#include "monitor/checkpoint/digests.h"

namespace gtc::monitor {
namespace {

/// Sorts the items by their keys. Those with equal keys keep their order.
Ranking rank_by(const std::vector<Digest>& keys) {
  std::vector<std::uint32_t> items(keys.size());
  std::iota(items.begin(), items.end(), 0);
  std::ranges::stable_sort(items, {}, [&](std::uint32_t item) { return keys[item]; });
  return Ranking(std::move(items));
}

template <class Ids, class KeyOf>
Ranking rank_each(const Ids& ids, KeyOf key_of) {
  std::vector<Digest> keys;
  for (const auto id : ids) keys.push_back(key_of(id));
  return rank_by(keys);
}

LabelledGraph graph_of(const LazySystem& system, Digests& digests) {
  const auto points = static_cast<std::uint32_t>(system.points.size() - 1);
  const auto action = [&](std::uint32_t id) { return digests.of(id_at<ActionId>(id)); };
  LabelledGraph graph{{}, system.start};
  for (std::uint32_t at = 0; at < points; ++at) {
    const gt::detail::LazyPoint& point = system.points[at];
    const gt::detail::LazyPoint& next = system.points[at + 1];
    LabelledGraph::Node& node = graph.nodes.emplace_back();
    node.label = digest(digest(at == 0 ? "finished" : "point"),
                        point.can_end ? action(system.endings[at]) : 0);
    for (std::uint32_t i = point.first_move; i < next.first_move; ++i) {
      const auto [message, target] = system.moves[i];
      node.links.push_back(
          {digest(digests.of(id_at<MessageId>(message)), action(system.move_actions[i])), target});
    }
    for (std::uint32_t i = point.first_entry; i < next.first_entry; ++i) {
      const Digest kind = digest(point.is_fork && i == point.first_entry ? "is" : "enters");
      node.links.push_back(
          {digest(kind, action(system.entry_actions[i])), points + system.entries[i]});
    }
  }
  for (std::size_t at = 0; at + 1 < system.forks.size(); ++at) {
    const auto [first_branch, after, handler] = system.forks[at];
    LabelledGraph::Node& node = graph.nodes.emplace_back();
    node = {digest("fork"), {{digest("after"), after}, {digest("handler"), handler}}, true};
    for (std::uint32_t i = first_branch; i < system.forks[at + 1].first_branch; ++i)
      node.links.push_back({digest("branch"), system.branches[i]});
  }
  return graph;
}

Ranking rank_bits(const ConstraintStore& store, const Digests& digests) {
  const Protocol& protocol = store.protocol();
  std::vector<Digest> keys(store.end_bit());
  for (const ConstraintId id : store.constraints()) {
    const Digest constraint = digests.of(protocol.constraints[id]);
    for (const MessageId awaited : protocol.constraints[id].awaited)
      keys[store.bit(id, awaited)] = digest(constraint, digests.of(awaited));
  }
  for (const MessageId message : protocol.messages.ids()) {
    if (const std::optional<std::uint32_t> bit = store.armed_bit(message))
      keys[*bit] = digests.of(message);
  }
  return rank_by(keys);
}

/// Ranks states and edges breadth first. The automaton is minimal and deterministic, so the result
/// depends only on its traces and the ranks of the symbols.
void rank_automaton(const Automaton& automaton, Numbering& numbering) {
  std::vector<std::uint32_t> states{index(Automaton::initial)};
  std::vector<std::uint32_t> edges;
  std::vector<bool> is_found(automaton.state_count());
  is_found[states.front()] = true;
  for (std::size_t done = 0; done < states.size(); ++done) {
    const auto state = id_at<StateId>(states[done]);
    std::vector<Edge> own(automaton.edges(state).begin(), automaton.edges(state).end());
    std::ranges::sort(
        own, {}, [&](Edge edge) { return numbering.symbols.rank(index(symbol_of(edge.label))); });
    for (const auto [label, target] : own) {
      edges.push_back(static_cast<std::uint32_t>(automaton.number_of(state, label)));
      if (!is_found[index(target)]) states.push_back(index(target));
      is_found[index(target)] = true;
    }
  }
  numbering.states = Ranking(std::move(states));
  numbering.edges = Ranking(std::move(edges));
}

/// Covers all that the token game depends on, with each place known by its rank.
Digest digest_of_net(const Net& net, const Ranking& places) {
  const auto of_marking = [&](const Marking& marking) {
    return digest_of_set(marking, [&](const auto& each) {
      return digest(places.rank(index(each.first)), each.second);
    });
  };
  const auto of_transition = [&](const Net::Transition& each) {
    Digest event = digest(each.name);
    for (const auto& [name, value] : each.fields)
      event = digest(event, digest(digest(name), digest(to_text(value))));
    return digest(each.is_silent ? 0 : event,
                  digest(of_marking(each.takes), of_marking(each.gives)));
  };
  return digest(digest(digest_of_set(net.transitions, of_transition), of_marking(net.initial)),
                digest(digest_of_set(net.finals, of_marking),
                       net.collector ? places.rank(index(*net.collector)) + 1 : 0));
}

}  // namespace

Ranking::Ranking(std::vector<std::uint32_t> in_order)
    : in_order_(std::move(in_order)), ranks_(in_order_.size()) {
  for (std::uint32_t rank = 0; rank < in_order_.size(); ++rank) ranks_[in_order_[rank]] = rank;
}

Numbering number_program(const MonitorProgram& program) {
  const Protocol& protocol = program.protocol();
  const Alphabet& alphabet = program.alphabet();
  const LazySystem& system = program.system();
  Digests digests(protocol);
  Numbering numbering{
      .roles = rank_each(protocol.roles.ids(),
                         [&](RoleId id) { return digest(protocol.roles[id].name); }),
      .messages = rank_each(protocol.messages.ids(), [&](MessageId id) { return digests.of(id); }),
      .symbols = rank_each(alphabet.symbols.ids(),
                           [&](SymbolId id) { return digests.of(alphabet.symbols[id].messages); }),
      .bits = rank_bits(system.store, digests),
      .points = CanonicalGraph(graph_of(system, digests))};
  if (program.automaton() != nullptr) rank_automaton(*program.automaton(), numbering);
  numbering.signature = {{messages_part, digests.of_messages()},
                         {type_part, numbering.points.shape()},
                         {"the spec's constraints", digests.of_constraints()},
                         {"the spec's timers", digests.of_timers()},
                         {"the spec's variables", digests.of_variables()}};
  if (program.has_collections() || program.dynamic_timers() != nullptr) {
    // The rows of an `each` and of its timers have the numbers of symbols in them.
    const Digest symbols =
        protocol.lowering ? digest_of_list(numbering.symbols.in_order(), std::identity()) : 0;
    numbering.signature[collections_part] = digest(digests.of_collections(), symbols);
  }
  if (program.net() != nullptr) {
    const Net& net = program.net()->net;
    numbering.places = rank_each(net.places.ids(), [&](PlaceId id) {
      return digest(net.places[id].name + net.places[id].colour);
    });
    numbering.signature[net_part] = digest_of_net(net, numbering.places);
  }
  return numbering;
}

}  // namespace gtc::monitor

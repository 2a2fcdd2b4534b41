#include "compiler/automata/automaton.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc {

std::span<const Edge> Automaton::edges(StateId state, LabelId label) const {
  const auto range = std::ranges::equal_range(edges(state), label, {}, &Edge::label);
  return {range.begin(), range.end()};
}

std::optional<StateId> Automaton::after(StateId state, LabelId label) const {
  const std::span<const Edge> own = edges(state);
  const auto found = std::ranges::lower_bound(own, label, {}, &Edge::label);
  return found != own.end() && found->label == label ? std::optional(found->target) : std::nullopt;
}

void Automaton::merge_states(const IdVector<StateId, StateId>& class_of) {
  std::size_t kept_states = 0;
  std::uint32_t kept_edges = 0;
  for (const StateId state : states()) {
    assert(index(class_of[state]) <= kept_states &&
           "classes are numbered in the order of their first states");
    if (index(class_of[state]) != kept_states) continue;
    const std::span<const Edge> own = edges(state);
    finality_[kept_states] = finality(state);
    first_edge_[kept_states++] = kept_edges;
    for (const Edge edge : own) edges_[kept_edges++] = {edge.label, class_of[edge.target]};
  }
  first_edge_[kept_states] = kept_edges;
  finality_.resize(kept_states);
  first_edge_.resize(kept_states + 1);
  edges_.resize(kept_edges);
}

Trace trace_to(const Automaton& automaton, StateId state) {
  struct Arrival {
    StateId source = Automaton::initial;
    LabelId label{};
    bool is_known = false;
  };
  // Breadth-first numbering makes the first edge into each state part of a shortest path.
  IdVector<StateId, Arrival> arrivals(std::size_t{index(state)} + 1);
  for (const StateId source : IdRange<StateId>(index(state))) {
    for (const auto [label, target] : automaton.edges(source)) {
      if (target <= state && !arrivals[target].is_known) arrivals[target] = {source, label, true};
    }
  }
  Trace trace;
  for (; state != Automaton::initial; state = arrivals[state].source) {
    assert(arrivals[state].is_known && arrivals[state].source < state &&
           "in breadth-first order, each state has an edge from a lower one");
    trace.push_back(arrivals[state].label);
  }
  std::ranges::reverse(trace);
  return trace;
}

std::vector<StateId> follow(const Automaton& automaton, std::span<const StateId> states,
                            LabelId label) {
  std::vector<StateId> targets;
  for (const StateId state : states) {
    for (const Edge edge : automaton.edges(state, label)) targets.push_back(edge.target);
  }
  return sorted_set(std::move(targets));
}

}  // namespace gtc

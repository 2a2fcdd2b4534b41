#include "compiler/automata/automaton.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/memory.h"
#include "compiler/support/sorted_set.h"

namespace gtc {

Edges Automaton::edges(StateId state, LabelId label) const {
  return std::ranges::equal_range(edges(state), label, {}, &Edge::label);
}

std::optional<StateId> Automaton::after(StateId state, LabelId label) const {
  const Edges own = edges(state);
  const EdgeIterator found = std::ranges::lower_bound(own, label, {}, &Edge::label);
  if (found == own.end() || (*found).label != label) return std::nullopt;
  return (*found).target;
}

void Automaton::resize_edges(std::size_t count) {
  reserve_large(words_, count * format_.words());
  words_.resize_for_overwrite(count * format_.words());
}

void Automaton::convert_to(EdgeFormat format) {
  const EdgeFormat old = std::exchange(format_, format);
  resize_edges(edge_count());
  // From the last edge, since a format never shrinks.
  for (std::size_t i = edge_count(); i-- > 0;)
    format.write(&words_[i * format.words()], old.read(&words_[i * old.words()]));
}

void Automaton::add_edges(std::span<const Edge> edges) {
  std::uint32_t labels = label_bits_;
  std::uint32_t targets = target_bits_;
  for (const Edge edge : edges) {
    labels |= index(edge.label);
    targets |= index(edge.target);
  }
  label_bits_ = labels;
  target_bits_ = targets;
  const EdgeFormat format(labels, targets);
  if (format != format_) convert_to(format);
  resize_edges(edge_count() + edges.size());
  std::uint32_t* const first = words_.data() + (edge_count() * format.words());
  for (std::size_t i = 0; i < edges.size(); ++i)
    format.write(first + (i * format.words()), edges[i]);
}

void Automaton::merge_states(const IdVector<StateId, StateId>& class_of) {
  std::size_t kept_states = 0;
  std::uint32_t kept_edges = 0;
  for (const StateId state : states()) {
    assert(index(class_of[state]) <= kept_states &&
           "classes are numbered in the order of their first states");
    if (index(class_of[state]) != kept_states) continue;
    const Edges own = edges(state);
    finality_[kept_states] = finality(state);
    first_edge_[kept_states++] = kept_edges;
    for (const Edge edge : own)
      format_.write(&words_[kept_edges++ * format_.words()], {edge.label, class_of[edge.target]});
  }
  first_edge_[kept_states] = kept_edges;
  finality_.resize(kept_states);
  first_edge_.resize(kept_states + 1);
  resize_edges(kept_edges);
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

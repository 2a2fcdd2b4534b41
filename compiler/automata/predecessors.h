// The reversed edges of an automaton, for searching backwards.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <numeric>
#include <span>

#include "compiler/automata/automaton.h"

namespace gtc {

/// The edges of a graph, grouped by their targets. Each is kept as an `Item`.
template <class Item>
class EdgesByTarget {
 public:
  /// Keeps `make_item(source, label)` for each edge for which `counts` is true, or for all edges if
  /// it is null.
  template <class MakeItem>
  EdgesByTarget(const Automaton& graph, llvm::function_ref<bool(Edge)> counts, MakeItem make_item)
      : first_(graph.state_count() + 1, 0) {
    const auto for_each_edge = [&](auto visit) {
      for (const StateId state : graph.states()) {
        for (const Edge edge : graph.edges(state)) {
          if (!counts || counts(edge))
            visit(make_item(state, edge.label), first_[index(edge.target)]);
        }
      }
    };
    for_each_edge([](Item, std::uint32_t& count) { ++count; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    items_.resize_for_overwrite(first_.back());
    for_each_edge([&](Item item, std::uint32_t& end) { items_[--end] = item; });
  }

  std::size_t state_count() const { return first_.size() - 1; }

  /// The item of each edge into `state`.
  std::span<const Item> of(StateId state) const {
    return {items_.data() + first_[index(state)], items_.data() + first_[index(state) + 1]};
  }

 private:
  LargeVector<std::uint32_t> first_;
  LargeVector<Item> items_;
};

/// The sources of the edges into each state. A source appears once for each such edge.
class Predecessors : public EdgesByTarget<StateId> {
 public:
  explicit Predecessors(const Automaton& graph, llvm::function_ref<bool(Edge)> counts = nullptr)
      : EdgesByTarget(graph, counts, [](StateId source, LabelId) { return source; }) {}

  /// Marks the states for which `is_target` is true, and all from which a path leads to one.
  IdVector<StateId, bool> leading_to(llvm::function_ref<bool(StateId)> is_target) const;
};

}  // namespace gtc

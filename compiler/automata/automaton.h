// A finite automaton, deterministic or not, stored as an explicit graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/model/alphabet.h"
#include "compiler/support/word_table.h"

namespace gtc {

enum class StateId : std::uint32_t {};
enum class LabelId : std::uint32_t {};

/// The *finality* of a state: the condition under which the protocol may end there. A system with
/// data gives its other conditions the numbers after these two.
enum class GuardId : std::uint16_t { never, always };

/// What an edge stands for: the events of a symbol and, with data, an action. Edges hold only a
/// label's id, so the graph algorithms do not depend on what is in a label.
struct Label {
  SymbolId symbol;
  ActionId action = ActionId::none;

  bool operator==(const Label&) const = default;
};

using Labels = IdVector<LabelId, Label>;
using Trace = std::vector<LabelId>;

struct Edge {
  LabelId label;
  StateId target;

  auto operator<=>(const Edge&) const = default;
};

/// State 0 is the start, and states are numbered breadth first, so a lower state is never further
/// from the start. A state's edges are sorted and distinct.
class Automaton {
 public:
  static constexpr StateId initial{};

  std::size_t state_count() const { return finality_.size(); }
  std::size_t edge_count() const { return first_edge_.back(); }
  IdRange<StateId> states() const { return IdRange<StateId>(state_count()); }

  std::span<const Edge> edges(StateId state) const {
    return {edges_.data() + first_edge_[index(state)],
            edges_.data() + first_edge_[index(state) + 1]};
  }

  /// Those of a state's edges that have `label`.
  std::span<const Edge> edges(StateId state, LabelId label) const;

  /// Where `label` leads, in a deterministic automaton.
  std::optional<StateId> after(StateId state, LabelId label) const;

  /// A number below `edge_count()` that identifies `edge`, which must be an element of `edges()`.
  std::size_t number_of(const Edge& edge) const {
    return static_cast<std::size_t>(&edge - edges_.data());
  }

  /// When the protocol may end in `state`.
  GuardId finality(StateId state) const { return finality_[index(state)]; }
  bool is_final(StateId state) const { return finality(state) != GuardId::never; }

  /// Adds the next state. Its edges may lead to states that are yet to be added.
  void add_state(GuardId finality, std::span<const Edge> edges) {
    std::ranges::copy(edges, add_edges(edges.size()).begin());
    close_state(finality, edges.size());
  }

  /// `add_state` in two parts, for many states at once. `add_edges` makes room for the edges of
  /// them all, which the caller fills in. Each `close_state` then adds a state with the next
  /// `count`.
  std::span<Edge> add_edges(std::size_t count) {
    edges_.resize_for_overwrite(first_edge_.back() + count);
    return {edges_.data() + first_edge_.back(), count};
  }
  void close_state(GuardId finality, std::size_t count) {
    finality_.push_back(finality);
    first_edge_.push_back(first_edge_.back() + static_cast<std::uint32_t>(count));
  }

  /// Keeps the first state of each class, and leads each edge to its target's class. Works in
  /// place, since the edges may be most of the process's memory. Classes must be numbered in the
  /// order of their first states, and the automaton must be deterministic.
  void merge_states(const IdVector<StateId, StateId>& class_of);

 private:
  LargeVector<GuardId> finality_;
  LargeVector<std::uint32_t> first_edge_{0};
  LargeVector<Edge> edges_;
};

/// A shortest trace from the start to `state`. Takes time linear in the states before it.
Trace trace_to(const Automaton& automaton, StateId state);

/// The states that `label` leads to from any of `states`, sorted and distinct.
std::vector<StateId> follow(const Automaton& automaton, std::span<const StateId> states,
                            LabelId label);

}  // namespace gtc

// A finite automaton, deterministic or not, stored as an explicit graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/automata/edges.h"
#include "compiler/model/alphabet.h"
#include "compiler/support/word_table.h"

namespace gtc {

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

/// State 0 is the start, and states are numbered breadth first, so a lower state is never further
/// from the start. A state's edges are sorted and distinct.
class Automaton {
 public:
  static constexpr StateId initial{};

  std::size_t state_count() const { return finality_.size(); }
  std::size_t edge_count() const { return first_edge_.back(); }
  IdRange<StateId> states() const { return IdRange<StateId>(state_count()); }

  /// The result is valid until the automaton changes.
  Edges edges(StateId state) const {
    return {edge_at(first_edge_[index(state)]), edge_at(first_edge_[index(state) + 1])};
  }

  /// Those of a state's edges that have `label`.
  Edges edges(StateId state, LabelId label) const;

  /// Where `label` leads, in a deterministic automaton.
  std::optional<StateId> after(StateId state, LabelId label) const;

  /// A number below `edge_count()` that identifies an edge of a deterministic automaton.
  std::size_t number_of(StateId source, LabelId label) const {
    return static_cast<std::size_t>(edges(source, label).begin() - edge_at(0));
  }

  /// When the protocol may end in `state`.
  GuardId finality(StateId state) const { return finality_[index(state)]; }
  bool is_final(StateId state) const { return finality(state) != GuardId::never; }

  /// Adds the next state. Its edges may lead to states that are yet to be added.
  void add_state(GuardId finality, std::span<const Edge> edges) {
    add_edges(edges);
    close_state(finality, edges.size());
  }

  /// `add_state` in two parts, for many states at once. `add_edges` takes the edges of them all.
  /// Each `close_state` then adds a state with the next `count`.
  void add_edges(std::span<const Edge> edges);
  void close_state(GuardId finality, std::size_t count) {
    finality_.push_back(finality);
    first_edge_.push_back(first_edge_.back() + static_cast<std::uint32_t>(count));
  }

  /// Keeps the first state of each class, and leads each edge to its target's class. Works in
  /// place, since the edges may be most of the process's memory. Classes must be numbered in the
  /// order of their first states, and the automaton must be deterministic.
  void merge_states(const IdVector<StateId, StateId>& class_of);

 private:
  EdgeIterator edge_at(std::size_t number) const {
    return {words_.data() + (number * format_.words()), format_};
  }
  void resize_edges(std::size_t count);
  void convert_to(EdgeFormat format);

  LargeVector<GuardId> finality_;
  LargeVector<std::uint32_t> first_edge_{0};
  LargeVector<std::uint32_t> words_;
  EdgeFormat format_;
  /// All the bits that are set in some label, and in some target.
  std::uint32_t label_bits_ = 0;
  std::uint32_t target_bits_ = 0;
};

/// A shortest trace from the start to `state`. Takes time linear in the states before it.
Trace trace_to(const Automaton& automaton, StateId state);

/// The states that `label` leads to from any of `states`, sorted and distinct.
std::vector<StateId> follow(const Automaton& automaton, std::span<const StateId> states,
                            LabelId label);

}  // namespace gtc

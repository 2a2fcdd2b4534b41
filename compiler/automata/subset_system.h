// The subset construction, as a transition system.
#pragma once

#include <vector>

#include "compiler/automata/transition_system.h"

namespace gtc {

/// A deterministic system with the same allowed and complete traces as `graph`. A state is a
/// non-empty set of the graph's states.
class SubsetSystem final : public TransitionSystem {
 public:
  explicit SubsetSystem(const Automaton& graph);

  std::size_t width() const override;
  std::vector<Word> initial() const override { return singleton(Automaton::initial); }
  GuardId expand(Words state, Successors& out) override;
  std::string remedy() const override {
    return "tracking both sides of each ambiguity multiplies the states: tell more of them apart";
  }
  std::size_t hidden_work() const override { return edges_read_; }

  std::vector<Word> singleton(StateId state) const;

 private:
  /// Sets `set` to the targets of `edges`, which must be sorted by target.
  void encode(std::span<const Edge> edges, std::vector<Word>& set) const;

  const Automaton& graph_;
  /// A set is a bitset of this many words if a few are enough. Otherwise this is 0, and a set is a
  /// sorted list.
  std::size_t bitset_words_;
  std::vector<Edge> edges_;
  std::vector<Word> set_;
  /// For each state, the place in `edges_` of the last edge to it. Members share many of their
  /// edges, and this keeps most of the copies out of the sort.
  IdVector<StateId, std::uint32_t> last_edge_to_;
  std::size_t edges_read_ = 0;
};

}  // namespace gtc

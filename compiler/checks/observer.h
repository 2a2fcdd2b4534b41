// A small automaton that watches a protocol's events, and the product of the two.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <vector>

#include "compiler/branches/packed_system.h"

namespace gtc {

/// The symbols of some messages, each with what else an event needs to match one of those.
using Occurrences = llvm::DenseMap<std::uint32_t, ExprId>;

Occurrences occurrences_of(const PackedSystem& system, const std::vector<MessageId>& messages);

/// It need not take an event that it has a move for, and has seen what it is after if it can end.
struct Observer {
  struct Move {
    SymbolId symbol;
    ExprId condition;
    StateId target;
  };

  struct State {
    /// Sorted by symbol.
    std::vector<Move> moves = {};
    /// The events that it cannot let pass.
    Occurrences barred = Occurrences();
    ExprId ending = ExprId::no;
  };

  /// One that has seen enough at once.
  static Observer idle() { return {{{.ending = ExprId::yes}}}; }
  /// One that waits for an event of `awaited`. `before` must not come before it, nor `after` after.
  static Observer awaiting(const Occurrences& awaited, Occurrences before = Occurrences(),
                           Occurrences after = Occurrences());
  /// One that waits for the events of a complete trace of `pattern`, and ignores its assignments.
  static Observer matching(PackedSystem& pattern, const Budget& budget);

  std::vector<State> states;
};

/// It is final where the observer has seen enough and `goal` holds. With data, its labels are those
/// of the graph, narrowed by the observer's conditions. All that it is given must outlive it.
class ObservedSystem final : public TransitionSystem {
 public:
  /// For each state of the graph, a condition on the variables.
  using Goal = llvm::function_ref<ExprId(StateId)>;

  ObservedSystem(PackedSystem& system, const Automaton& graph, const Observer& observer, Goal goal,
                 StateId start = Automaton::initial)
      : system_(system), graph_(graph), observer_(observer), goal_(goal), start_(start) {}

  std::size_t width() const override { return 1; }
  std::vector<Word> initial() const override { return {index(start_)}; }
  GuardId expand(Words state, Successors& out) override;
  std::optional<std::string> name() const override { return "the search for this assertion"; }
  std::string remedy() const override { return "assert it of a smaller instance"; }

  static StateId state_of_graph(Words state) {
    return id_at<StateId>(static_cast<std::uint32_t>(state.front()));
  }
  /// The label of the graph that one of this system's is a part of.
  LabelId whole(LabelId label) const;

 private:
  void add(Edge edge, ExprId condition, StateId watching, Successors& out);

  PackedSystem& system_;
  const Automaton& graph_;
  const Observer& observer_;
  Goal goal_;
  StateId start_;
  std::map<LabelId, LabelId> wholes_;
};

}  // namespace gtc

// Observers, which are small automata that watch a protocol's events for an assertion, and the
// product of a protocol with an observer.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <vector>

#include "compiler/branches/packed_system.h"

namespace gtc {

/// A set of events. It maps the index of a symbol to the condition that an event of that symbol
/// must meet.
using Occurrences = llvm::DenseMap<std::uint32_t, ExprId>;

/// Returns the events that match any of `messages`.
Occurrences occurrences_of(const PackedSystem& system, const std::vector<MessageId>& messages);

/// A nondeterministic automaton that looks for a subsequence of a trace. At each event it may take
/// a move, or skip the event and stay where it is, unless the state forbids that event. It starts
/// in state 0.
struct Observer {
  struct Move {
    SymbolId symbol;
    ExprId condition;
    StateId target;
  };

  struct State {
    /// The moves, sorted by symbol.
    std::vector<Move> moves = {};
    /// The events that the observer cannot skip in this state.
    Occurrences forbidden = Occurrences();
    /// The condition under which the observer accepts in this state.
    ExprId ending = ExprId::no;
  };

  /// Returns an observer that accepts every trace.
  static Observer idle() { return {{{.ending = ExprId::yes}}}; }
  /// Returns an observer that accepts a trace with an event of `awaited`, if no event of `before`
  /// precedes that event and no event of `after` follows it.
  static Observer awaiting(const Occurrences& awaited, Occurrences before = Occurrences(),
                           Occurrences after = Occurrences());
  /// Returns an observer that accepts once the events of a complete trace of `pattern` have
  /// occurred in order. The pattern's assignments are ignored.
  static Observer matching(PackedSystem& pattern, const Budget& budget);

  std::vector<State> states;
};

/// The product of a graph and an observer. A state is one word, with the observer's state in the
/// high half and the graph's in the low half. It is final where the observer accepts and `goal`
/// holds. Its labels are those of the graph, with the observer's conditions added. The
/// constructor's arguments must outlive it.
class ObservedSystem final : public TransitionSystem {
 public:
  /// Gives a condition on the variables for each state of the graph.
  using Goal = llvm::function_ref<ExprId(StateId)>;

  ObservedSystem(PackedSystem& system, const Automaton& graph, const Observer& observer, Goal goal,
                 StateId start = Automaton::initial)
      : system_(system), graph_(graph), observer_(observer), goal_(goal), start_(start) {}

  /// Leaves out the edges whose labels fail `can_hold` once the observer's condition is added.
  void prune_by(std::function<bool(Label)> can_hold) { can_hold_ = std::move(can_hold); }

  std::size_t width() const override { return 1; }
  std::vector<Word> initial() const override { return {index(start_)}; }
  GuardId expand(Words state, Successors& out) override;
  std::optional<std::string> name() const override { return "the search for this assertion"; }
  std::string remedy() const override { return "assert it of a smaller instance"; }

  static StateId state_of_graph(Words state) {
    return id_at<StateId>(static_cast<std::uint32_t>(state.front()));
  }
  /// Returns the graph's label from which a label of this system was made.
  LabelId original_label(LabelId label) const;

 private:
  void add(Edge edge, ExprId condition, StateId observer_state, Successors& out);

  PackedSystem& system_;
  const Automaton& graph_;
  const Observer& observer_;
  Goal goal_;
  StateId start_;
  std::function<bool(Label)> can_hold_;
  std::map<LabelId, LabelId> original_labels_;
};

}  // namespace gtc

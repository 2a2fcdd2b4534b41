// Decides whether a protocol with data can reach a state with given values, and finds a run that
// does.
#pragma once

#include <optional>
#include <vector>

#include "compiler/data/propagation.h"

namespace gtc {

// Note [Finding a run]
//
// The graph of a protocol is finite, but its variables are not, and reachability with unbounded
// counters is undecidable. No one method answers every practical case, so there are four:
//
// - Concrete search runs the protocol breadth first on actual values. While the start is unique and
//   no assignment reads the event, it is exact: it decides every finite case, and follows a counter
//   for thousands of steps. Where an input or an event could give many values, it takes one sample.
//   A run that it then finds is real but perhaps not shortest, and finding none proves nothing.
// - Unrolling asks the solver for a run of length 0, then 1, and so on. It finds a shortest run,
//   but in a graph with loops it cannot show that there is none.
// - Z3's Spacer engine looks for an inductive invariant that excludes the goal. It can prove a goal
//   unreachable in spite of loops over unbounded values, but it gives us no run.
// - Propagation carries the possible values forward from the start, once for all goals. It is exact
//   along a sequence of any length, where unrolling and Spacer get lost, and rough in most loops.
//   So it is used only if the graph is deep, or once many questions have needed the solver.
//
// They are tried from the cheapest up: a brief concrete search, propagation, a few steps of
// unrolling, Spacer, a long concrete search, and unrolling until the budget is spent. The few steps
// come before Spacer because it can spend its whole budget on a goal that is three steps away.

/// Answers reachability questions about one graph. The concrete states that one question visits are
/// kept for the next. See Note [Finding a run].
class Reachability {
 public:
  /// Gives, for each state, the condition on the variables under which it is a goal.
  using Goal = llvm::function_ref<ExprId(StateId)>;

  /// `known` must hold in every reachable state, and `graph` must outlive this object. Runs begin
  /// in the graph's first state, with values that meet `start`, which by default is the protocol's
  /// own start condition.
  Reachability(LabelConditions& conditions, const Automaton& graph, ExprId known,
               std::optional<ExprId> start = std::nullopt);

  /// Returns a run to a goal, or nothing if there is none. The run is a shortest one unless it says
  /// otherwise. Throws Undecided.
  std::optional<Run> find(Goal goal);
  /// Whether some run reaches a goal. This is cheaper than find(). Throws Undecided.
  bool can_reach(Goal goal);

 private:
  /// How a concrete state was first reached.
  struct ParentEdge {
    std::uint32_t parent;
    LabelId label;
  };

  PathQuestion question(Goal goal);
  bool narrow_goals(PathQuestion& asked);
  void start_concrete_search();
  void add(StateId state, const Values& values, ParentEdge parent);
  void expand_next();
  Values values_at(std::size_t number) const;
  StateId state_at(std::size_t number) const { return id_at<StateId>(visited_[number].front()); }
  /// Returns the number of the first concrete state that meets the goal. The search goes on from
  /// where it last stopped, until `most` states in all have been expanded.
  std::optional<std::size_t> search_concrete(Goal goal, std::size_t most);
  /// Whether the concrete search has visited every reachable state.
  bool has_visited_all() const { return is_exact_ && expanded_ == visited_.size(); }
  Run run_to(std::size_t number);

  LabelConditions& conditions_;
  const Automaton& graph_;
  ExprId known_;
  ExprId start_;
  std::size_t brief_search_states_;
  /// The result of propagation, if that has been tried and has finished.
  std::optional<ReachedValues> reached_;
  bool has_tried_propagation_ = false;
  std::size_t solver_questions_ = 0;

  /// The concrete states in the order of their discovery. Each is a state of the graph in one word,
  /// followed by the values of the variables.
  WordTable visited_{WordTable::any_width};
  std::vector<ParentEdge> parents_;
  /// For each concrete state that was reached by a sampled event, the parts of that event.
  std::map<std::size_t, Literals> samples_;
  std::size_t samples_left_ = 100;
  std::size_t expanded_ = 0;
  bool has_started_ = false;
  /// False once the concrete search may have missed a state, through sampling or overflow.
  bool is_exact_ = true;
};

}  // namespace gtc

// Which states a protocol can reach with which values.
#pragma once

#include <optional>
#include <vector>

#include "compiler/data/conditions.h"

namespace gtc {

// Note [Finding a run]
//
// No one method decides this, so there are three, the cheapest first.
//
// Trying: a search through concrete values. It is exact while nothing is chosen, and then settles
// every finite case and any deep counter. Where an input or an event chooses, it takes one sample,
// and what it finds is real but perhaps not shortest.
//
// Proving: Spacer looks for an inductive invariant, which settles loops over unbounded values.
//
// Unrolling: all the paths of each length in turn, for a shortest run. Its first few lengths come
// before proving, which can spend its whole budget beside a run of three steps.

class Reachability {
 public:
  /// For each state, a condition on the variables.
  using Goal = llvm::function_ref<ExprId(StateId)>;

  /// `known` holds in every reachable state. The graph must outlive this. Its first state has the
  /// values that meet `start`, or else those that the protocol starts with.
  Reachability(Conditions& conditions, const Automaton& graph, ExprId known,
               std::optional<ExprId> start = std::nullopt);

  /// These throw Undecided.
  std::optional<Run> find(Goal goal);
  bool can_reach(Goal goal);

 private:
  struct Arrival {
    std::uint32_t parent;
    LabelId label;
  };

  PathQuestion question(Goal goal);
  void start_trying();
  void add(StateId state, const Values& values, Arrival arrival);
  void expand_next();
  Values values_at(std::size_t number) const;
  StateId state_at(std::size_t number) const { return id_at<StateId>(tried_[number].front()); }
  /// The first of the states that were tried in which the goal holds, trying up to `most`.
  std::optional<std::size_t> try_for(Goal goal, std::size_t most);
  bool has_tried_all() const { return is_exact_ && expanded_ == tried_.size(); }
  Run run_to(std::size_t number);

  Conditions& conditions_;
  const Automaton& graph_;
  ExprId known_;
  ExprId start_;
  std::size_t quick_tries_;

  /// A state's number, and then its values.
  WordTable tried_{WordTable::any_width};
  std::vector<Arrival> arrivals_;
  /// The event by which one was reached, if that was a sample.
  std::map<std::size_t, Literals> samples_;
  std::size_t samples_left_ = 100;
  std::size_t expanded_ = 0;
  bool has_started_ = false;
  bool is_exact_ = true;
};

}  // namespace gtc

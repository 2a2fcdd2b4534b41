// A protocol with keys, collections or `now`, made finite and scalar so that it can be checked.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "compiler/automata/explore.h"
#include "compiler/data/conditions.h"
#include "compiler/instance/running_copies.h"
#include "compiler/instance/unknowns.h"

namespace gtc {

// Note [Instances]
//
// An instance *tracks* a few values of each key, and has a few slots for each collection. Each
// `each` becomes a fork with a copy of its branch for every tracked value, and two more operands.
// The *spare* is a copy for one further value. The *others* stand for all further values at once,
// and can take any of their messages at any time. Time is a variable that no step may decrease.
//
// One instance gives graphs that err in opposite directions, and a check takes each conclusion from
// the graph that makes it safe:
//
// - The *bounded* graph has only real runs, and all those that stay within the bounds. A step that
//   passes them, by a further value or a further element, leads to a state of its own that has no
//   edges. So a state is stuck in this graph only if it really is, and every counterexample comes
//   from here.
// - The *unbounded* graph has every real run, for any bounds, and more. The others are active in
//   it, and of a collection it knows only the size. What it cannot reach is really out of reach,
//   which is how a message is shown to be dead, and how most checks are passed for any number of
//   keys. Since any value could have been a tracked one, a search in it may assume that the events
//   which show a fault have tracked values.
// - For a claim that something stays possible, the bounded graph can go on into the unbounded one
//   where it passes its bounds. A state of its first part from which even that cannot reach the
//   goal is a real trap. If the branches are independent, the spare is enough: see Note [Cut-offs].

/// The graphs of Note [Instances]. `then_spare` and `then_others` are the bounded graph, continued
/// past its bounds with the spare alone, or with the others too.
enum class GraphKind : std::uint8_t { bounded, then_spare, then_others, unbounded };

/// A state is a state of the instance's system, and one more word for its Level.
struct InstanceGraph : Exploration {
  enum class Level : std::uint8_t { exact, approximate, out_of_bounds };

  Level level(StateId state) const { return static_cast<Level>(states[index(state)].back()); }
  bool is_exact(StateId state) const { return level(state) == Level::exact; }
  Words words_of(StateId state) const {
    const Words all = states[index(state)];
    return all.first(all.size() - 1);
  }

  /// What holds of the variables in all its states.
  ExprId known = ExprId::yes;
};

class FiniteInstance {
 public:
  /// A transition of the copies, whose label may still read and change collections.
  struct Step {
    LabelId label;
    TermId occurrence;
    std::vector<Word> target;
  };
  /// A step of the bounded graph, and how the copies were sorted after it.
  struct SortedStep : Step {
    CopyMoves moves;
  };

  /// The arguments are as for `copy_branches`, and must outlive this. Throws TooLarge.
  FiniteInstance(const Protocol& source, const Alphabet& alphabet, const KeyFacts& facts,
                 const Bounds& bounds, Budget budget);
  FiniteInstance(const FiniteInstance&) = delete;
  FiniteInstance& operator=(const FiniteInstance&) = delete;

  const Protocol& source() const { return source_; }
  const KeyFacts& facts() const { return facts_; }
  const Copies& copies() const { return copies_; }
  const Protocol& protocol() const { return copies_.protocol; }
  Expressions& expressions() const { return protocol().expressions; }
  PackedSystem& system() { return system_; }
  Slots& slots() { return slots_; }
  Conditions& conditions() { return conditions_; }
  const Budget& budget() const { return budget_; }
  CopyKind kind_of(TermId term) const { return copies_.origins[term].kind; }
  /// The name that the source gives the transition.
  std::string name_of(LabelId label) const;

  /// Builds the graph on its first use. Throws TooLarge and Undecided.
  InstanceGraph& graph(GraphKind reach);
  /// Lets the graphs rely on a condition over the source's variables and the sizes of its
  /// collections.
  void assume(ExprId invariant);

  std::vector<Step> steps(const Front& front);
  /// The step behind an edge between two exact states.
  SortedStep step_behind(const InstanceGraph& graph, StateId source, Edge edge);

  /// A fresh set of unknowns for the collections, whose sizes are the variables of the slots.
  Unknowns unknowns();
  /// A condition that holds for some values of the hidden parts if `condition` holds.
  ExprId approximate(ExprId condition);
  /// The label as the unbounded graph has it, or nothing if no event can take it.
  std::optional<LabelId> approximate(const Step& step) { return scalar(step, Form::approximate); }
  /// The label as it is between exact states, or nothing if no event can take it.
  std::optional<LabelId> exact(const Step& step) { return scalar(step, Form::exact); }
  /// A label for those events of `symbol` that fit in the slots and meet `condition`.
  LabelId without_effects(SymbolId symbol, ExprId condition);
  /// The condition under which `ending` holds at a level, with no hidden parts.
  ExprId ending_at(InstanceGraph::Level level, ExprId ending);

 private:
  /// The ways in which a label can be made scalar. The last two take only the events that pass the
  /// bounds: `leaving` has no effects, and `crossing` has the approximate ones.
  enum class Form : std::uint8_t { exact, approximate, leaving, crossing };

  GuardId expand(GraphKind reach, Words state, Successors& out);
  void add_edge(const Step& step, Form form, InstanceGraph::Level level, Successors& out);
  LabelId after_moves(LabelId label, const CopyMoves& moves);
  void disarm_idle_branches(const Offer& offer, SymbolId symbol, std::vector<Word>& target);
  std::optional<LabelId> scalar(const Step& step, Form form);
  ActionId exact_action(Label label, ExprId& passes_bounds, bool is_spare);
  ActionId approximate_action(Label label, CopyKind kind);
  ActionId with_time_advanced(ExprId condition, Assignments assignments) const;

  const Protocol& source_;
  const Alphabet& source_alphabet_;
  const KeyFacts& facts_;
  Budget budget_;
  IdVector<MessageId, bool> reached_;
  Copies copies_;
  Slots slots_;
  /// The time of the last event, if the protocol reads `now`.
  std::optional<VariableId> time_;
  /// Approximate steps set this to a number for their updates, so that those that differ show.
  VariableId last_updates_;
  PackedSystem system_;
  Conditions conditions_;
  ExprId known_;
  std::vector<BinderId> binders_;
  std::map<Updates, std::int64_t> update_numbers_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, std::optional<LabelId>> scalar_labels_;
  std::map<std::pair<LabelId, CopyMoves>, LabelId> moved_labels_;
  std::map<std::pair<InstanceGraph::Level, ExprId>, ExprId> endings_;
  std::map<GraphKind, InstanceGraph> graphs_;
};

}  // namespace gtc

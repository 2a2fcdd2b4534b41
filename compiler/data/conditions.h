// The context that all analyses of a protocol with data share.
#pragma once

#include <map>

#include "compiler/branches/packed_system.h"
#include "compiler/model/examples.h"
#include "compiler/solver/solver.h"

namespace gtc {

/// The labels of a graph together with a solver. It turns them into formulas that the solver can
/// reason about.
class LabelConditions {
 public:
  /// The arguments must outlive this. More labels may be added meanwhile.
  LabelConditions(const Protocol& own, const Alphabet& alphabet, const Labels& labels,
                  const Budget& budget)
      : protocol(own),
        expressions(own.expressions),
        examples(own, alphabet),
        solver(own, budget),
        labels_(labels) {}

  Label label(LabelId id) const { return labels_[id]; }
  const Assignments& assignments(LabelId id) const {
    return expressions[label(id).action].assignments;
  }

  /// The condition on the variables and the event under which a label is taken: that of its action,
  /// and that the event belongs to its symbol.
  ExprId of(Label taken) const {
    return expressions.all({expressions.condition(taken.action), examples.domain(taken.symbol)});
  }

  /// Eliminates the event from `condition`. The result holds of the variables exactly when some
  /// event meets the condition. Results are cached. Throws Undecided.
  ExprId for_some_event(ExprId condition) {
    if (const auto known = enabled_.find(condition); known != enabled_.end()) return known->second;
    const ExprId found =
        solver.eliminate(condition, [](const Expr& leaf) { return leaf.reads_event; });
    return enabled_[condition] = found;
  }
  /// The condition on the variables under which some event can take a label. Throws Undecided.
  ExprId enabled(Label taken) { return for_some_event(of(taken)); }

  const Protocol& protocol;
  Expressions& expressions;
  const Examples examples;
  Solver solver;

 private:
  const Labels& labels_;
  std::map<ExprId, ExprId> enabled_;
};

/// The same for a protocol's own system.
class Conditions : public LabelConditions {
 public:
  Conditions(PackedSystem& packed, const Budget& budget)
      : LabelConditions(packed.protocol(), packed.alphabet(), packed.labels(), budget),
        system(packed) {}

  PackedSystem& system;
};

}  // namespace gtc

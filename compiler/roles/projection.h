// Projection: from the automaton of a protocol to the automaton of what one role sends and
// receives, which is called the role's view.
#pragma once

#include <optional>

#include "compiler/automata/explore.h"
#include "compiler/model/route.h"

namespace gtc {

/// The sender and receivers of each label. This is for automata whose labels have no actions.
using Routes = IdVector<LabelId, Route>;

Routes routes_of(const Protocol& protocol, const Alphabet& alphabet);

/// One limit on the steps of many searches together. A Budget alone limits only each search.
class WorkBudget {
 public:
  explicit WorkBudget(const Budget& budget) : WorkBudget(budget, budget.max_bytes()) {}
  WorkBudget(const Budget& budget, std::size_t most_steps)
      : budget_(budget), most_steps_(most_steps) {}

  const Budget& budget() const { return budget_; }
  std::size_t spent() const { return spent_; }
  /// Counts `steps`, and throws TooLarge once the total exceeds the limit.
  void spend(std::size_t steps);

 private:
  const Budget& budget_;
  std::size_t most_steps_;
  std::size_t spent_ = 0;
};

/// Returns the deterministic automaton of the events that `role` sends or receives, by the subset
/// construction with all other events hidden. The words of a state are the sorted states that
/// `global` may then be in, and it is final if any of those is. The result is not minimised. Throws
/// TooLarge.
Exploration project(const Automaton& global, const Routes& routes, RoleId role, WorkBudget& work);

/// The minimal automaton of the labels that are `shown`. Throws TooLarge.
Automaton restricted_to(const Automaton& global, const IdVector<LabelId, bool>& shown,
                        WorkBudget& work);

/// Runs `global` and `local` together, with `local` taking only the events that involve `role`.
/// Returns a shortest trace of `global` to a pair of states that `is_wanted` accepts, if there is
/// one. Throws TooLarge.
std::optional<Trace> trace_seen_as(
    const Automaton& global, const Routes& routes, RoleId role, const Automaton& local,
    llvm::function_ref<bool(StateId global, StateId local)> is_wanted, const Budget& budget);

}  // namespace gtc

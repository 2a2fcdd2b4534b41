// What one role sees of a protocol.
#pragma once

#include <optional>

#include "compiler/automata/explore.h"
#include "compiler/model/route.h"

namespace gtc {

/// Without data, a label is its symbol. The route of each one on an edge must be whole, and no role
/// may send to itself.
using Routes = IdVector<LabelId, Route>;

Routes routes_of(const Protocol& protocol, const Alphabet& alphabet);

/// Bounds the steps of many small searches together.
class WorkBudget {
 public:
  explicit WorkBudget(const Budget& budget) : WorkBudget(budget, budget.max_bytes()) {}
  WorkBudget(const Budget& budget, std::size_t most_steps)
      : budget_(budget), most_steps_(most_steps) {}

  const Budget& budget() const { return budget_; }
  std::size_t spent() const { return spent_; }
  /// Throws TooLarge once there have been too many.
  void spend(std::size_t steps);

 private:
  const Budget& budget_;
  std::size_t most_steps_;
  std::size_t spent_ = 0;
};

/// The deterministic automaton of the events that `role` sends or receives. The words of a state
/// are, in order, the states that `global` may then be in, and it is final if one of those is.
/// Throws TooLarge.
Exploration project(const Automaton& global, const Routes& routes, RoleId role, WorkBudget& work);

/// A shortest trace in which `role` sees just what leads `local` to a state that, with the state of
/// `global`, `is_wanted`.
std::optional<Trace> trace_seen_as(
    const Automaton& global, const Routes& routes, RoleId role, const Automaton& local,
    llvm::function_ref<bool(StateId global, StateId local)> is_wanted, const Budget& budget);

}  // namespace gtc

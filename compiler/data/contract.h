// A protocol's contract: what it needs of its variables at the start, and what holds of them at the
// end. These are the weakest explicit precondition and the maximal postcondition of Miller and
// McBurney's RASA.
#pragma once

#include "compiler/data/conditions.h"

namespace gtc {

struct Postcondition {
  ExprId condition;
  /// If false, the condition is an over-approximation: it holds at every end, but may also hold of
  /// values with which the protocol cannot end.
  bool is_exact;
};

/// Returns the condition under which the first state of `graph` can take an event or end. Throws
/// Undecided.
ExprId precondition(Conditions& conditions, const Automaton& graph);

/// Returns the values with which `graph` can end if it starts with values that meet `start`. Local
/// variables are left out. If the solver gives up, the result is weaker and is marked as inexact.
Postcondition postcondition(Conditions& conditions, const Automaton& graph, ExprId start);

}  // namespace gtc

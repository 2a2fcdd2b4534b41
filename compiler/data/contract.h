// What a protocol needs of its variables, and what it leaves in them. These are the weakest
// explicit precondition and the maximal postcondition of Miller and McBurney's RASA.
#pragma once

#include "compiler/data/conditions.h"

namespace gtc {

struct Postcondition {
  ExprId condition;
  /// Otherwise it holds at every end, but also of values with which none is reached.
  bool is_exact;
};

/// The values with which the first state of `graph` can take an event or end. Throws Undecided.
ExprId precondition(Conditions& conditions, const Automaton& graph);

/// The values with which it can end, if it starts with any that meet `start`. Where the solver
/// gives up, it is coarse.
Postcondition postcondition(Conditions& conditions, const Automaton& graph, ExprId start);

}  // namespace gtc

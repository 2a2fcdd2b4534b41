// Proves a goal unreachable by looking only at the variables that it depends on.
//
// The goal's *cone of influence* in a graph keeps the goal's variables, those whose values flow
// into them, and the conditions that read no others. Steps that touch none of these become silent,
// and the subset construction removes them. The cone has every run of the graph and more, but where
// a fork's branches have little to do with one another it is far smaller.
#pragma once

#include "compiler/data/reachability.h"

namespace gtc {

/// Whether the cone shows that no run reaches a goal. False means only that it does not. The
/// arguments are as for Reachability. Afterwards the solver has its whole budget, or nearly.
bool is_out_of_reach(Conditions& conditions, const Automaton& graph, ExprId known,
                     Reachability::Goal goal);

}  // namespace gtc

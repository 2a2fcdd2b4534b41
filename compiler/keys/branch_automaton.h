// The automaton that every branch of an `each` follows.
#pragma once

#include <cstddef>
#include <vector>

#include "compiler/model/alphabet.h"
#include "compiler/model/lowering.h"
#include "compiler/support/limits.h"

namespace gtc {

/// The minimal automaton of the protocol's `main`, numbered as LoweredEach says. Its labels are
/// pairs of a message and an action, and no state has one label twice. The protocol must be
/// bounded, and have no `each`, constraint or timer. Throws TooLarge.
std::vector<BranchState> build_branch_automaton(const Protocol& protocol, const Alphabet& alphabet,
                                                const Budget& budget);

/// For each state, whether the value that `variable` has there may yet be read.
std::vector<bool> live_states(const Expressions& expressions,
                              const std::vector<BranchState>& states, ExprId variable);

}  // namespace gtc

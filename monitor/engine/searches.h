// Questions about all the states that a monitor can reach, which the compiler's explorer answers.
#pragma once

#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

/// The set of every reachable state, in which `--start anywhere` starts a conversation. It is
/// pinned in the cache. Throws TooLarge if the states are too many, and Failure if they have data.
State all_states(LazyDfa& dfa);

/// Whether the two sets, of a program without data, allow the same traces and can end after the
/// same ones. The answer is also false if finding out takes more than a thousand pairs of sets.
bool prove_equivalent(LazyDfa& dfa, const State& first, const State& second);

}  // namespace gtc::monitor

// A quick estimate that shows when a protocol has too many states, without exploring them.
#pragma once

#include "compiler/branches/packed_system.h"

namespace gtc {

/// A lower bound on the states that `explore` would find. It follows only the messages that nothing
/// can lock, and the branches of a fork take those independently, so their counts multiply.
double bound_states(const PackedSystem& system);

}  // namespace gtc

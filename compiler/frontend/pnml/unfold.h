// Unfolds a symmetric net into the place/transition net that behaves as it does.
#pragma once

#include "compiler/frontend/pnml/coloured_net.h"

namespace gtc::pnml {

/// The result has no name or span yet. Its places and transitions are in the order of the coloured
/// ones, and then of their values. Throws Failure if a term is undefined under a binding that
/// counts, and TooLarge past a limit. See Note [Unfolding a net].
Net unfold(const ColouredNet& coloured, Effort& effort);

}  // namespace gtc::pnml

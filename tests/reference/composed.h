// Rewrites a random spec with families, ranges and micro-protocols, to test how those are expanded.
#pragma once

#include "tests/reference/spec.h"

namespace reference {

/// Reinterprets each definition as a micro-protocol with a number `v`, which shifts the indices of
/// its messages, and some of its operators as ranges. The text goes into `spec.composed` for gtc to
/// read, and the definitions are replaced by their expanded instances for the reference.
void compose(Spec& spec);

}  // namespace reference

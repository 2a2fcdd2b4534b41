// The warnings `dead` and `bypass` for a protocol with keys or collections. Each is given once for
// a place in the source, however many copies it has.
#pragma once

#include "compiler/instance/checks/search.h"

namespace gtc {

/// Warns only of what no run takes, with any number of keys and elements. Throws Undecided.
void warn_of_dead_copies(InstanceSearch& search, Diagnostics& diagnostics);
void warn_of_bypassed_copies(InstanceSearch& search, Diagnostics& diagnostics);

}  // namespace gtc

// The checks that make a type's states finite: `non-contractive` and `unbounded`.
#pragma once

#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc {

/// The references, in order, by which a definition reaches itself.
using Cycle = std::vector<TermId>;

/// Reports each group of definitions, among those that `main` reaches, that reach themselves before
/// any event is taken. Returns the first such cycle, or an empty one.
Cycle check_contractive(const Protocol& protocol, Diagnostics& diagnostics);

/// The same for those that reach themselves other than by tail calls: inside a fork or a star, or
/// with something still to follow.
Cycle check_bounded(const Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc

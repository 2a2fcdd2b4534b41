// Lowers the constraints that have a memory for each value of some keys.
#pragma once

#include <vector>

#include "compiler/model/lowering.h"

namespace gtc {

// Note [Memories by key]
//
// For each message that it awaits, a constraint remembers one bit for every combination of values
// of its keys. A message that mentions all the keys writes one bit. One that mentions only some, or
// none, writes the infinitely many bits that agree with it on those.
//
// So there is a *level* for each set of keys that some writer mentions, and a bit is the exclusive
// or of its initial value and of what each level holds for its keys. A level is the set of the key
// values at which it holds true, or a variable if it has no keys. A writer sets its own level so
// that the bit comes out right, and removes the rows that agree with it from the levels with more
// keys. Each row is removed at most once, so a write takes amortised constant time, and a bit that
// equals those around it takes no memory.
//
// That needs the levels to form a chain, in which each has all the keys of those before. Where one
// writer mentions only `a` and another only `b`, the levels that lack a key instead hold the time
// of their last write, with the value in its lowest bit, and the latest counts.

/// Takes the keyed constraints out of the protocol, and adds their tests and effects to its message
/// terms, which `main` must all reach.
void lower_constraints(Protocol& protocol, Lowering& lowering);

}  // namespace gtc

// For notations that have no type, and come with their own transition system.
#pragma once

#include "compiler/driver/compile.h"

namespace gtc {

/// Gives `compiled` the minimal automaton of `system`, and a protocol for back ends to read that
/// by.
///
/// No two of the messages of `events` may overlap. A label of the system is a message's number, or
/// one past the last for a step that nobody sees. Throws TooLarge, and then changes nothing.
void tabulate(Compiled& compiled, Protocol events, Span span, TransitionSystem& system,
              const Budget& budget);

}  // namespace gtc

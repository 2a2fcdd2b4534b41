// Writes the automaton of a net or an information protocol as a global type.
#pragma once

#include "compiler/dfa/dfa.h"

namespace gtc {

/// A global type with the Dfa's messages and traces. It has forks where the automaton is a product,
/// by Note [Finding forks], and the rest is structured by Note [Folding a graph]. The Dfa must have
/// no data. Throws Failure if no type has that automaton, or a limit is passed.
Protocol type_of(const Dfa& dfa);

}  // namespace gtc

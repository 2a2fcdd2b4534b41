// Exports the minimal automaton in the Aldebaran (.aut) format, which CADP and mCRL2 read.
#pragma once

#include <string>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// The format cannot express final states, so they are left out.
std::string to_aut(const Dfa& dfa);

}  // namespace gtc

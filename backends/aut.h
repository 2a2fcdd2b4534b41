// The minimal automaton in the Aldebaran format, which CADP and mCRL2 read.
#pragma once

#include <string>

#include "compiler/driver/compile.h"

namespace gtc {

/// The format has no final states.
std::string to_aut(const Compiled& compiled, const Automaton& automaton);

}  // namespace gtc

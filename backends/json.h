// Exports the minimal automaton as JSON, for other tools.
#pragma once

#include <string>

#include "compiler/driver/compile.h"

namespace gtc {

/// One line in format 1, which docs/reference/commands.md describes. `automaton` is that of
/// `compiled`.
std::string to_json(const Compiled& compiled, const Automaton& automaton);

}  // namespace gtc

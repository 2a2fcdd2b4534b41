// Exports the minimal automaton as JSON, for other tools.
#pragma once

#include <string>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// One line in format 1, which docs/reference/commands.md describes.
std::string to_json(const Dfa& dfa);

}  // namespace gtc

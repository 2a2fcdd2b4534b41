// Writes one role's agent as a C++17 base class, in one header with that role's monitor.
#pragma once

#include <string>

#include "compiler/dfa/dfa.h"

namespace gtc::cpp {

/// `view` must be the automaton of one role, and `name_space` must pass `is_valid_namespace`.
/// Throws TooLarge if the monitor's table would be too large.
std::string skeleton(const Dfa& view, const std::string& name_space);

}  // namespace gtc::cpp

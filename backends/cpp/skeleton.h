// One role's agent as a C++17 base class, in one header with that role's monitor.
#pragma once

#include <string>

#include "compiler/dfa/dfa.h"

namespace gtc::cpp {

/// `view` must be a role's, and `name_space` valid. Throws TooLarge if the monitor's table is.
std::string skeleton(const Dfa& view, const std::string& name_space);

}  // namespace gtc::cpp

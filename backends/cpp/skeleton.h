// Writes one role's agent as a C++17 base class, in one header with that role's monitor.
#pragma once

#include <string>

#include "backends/cpp/data/capacities.h"
#include "compiler/dfa/dfa.h"

namespace gtc::cpp {

/// `view` must be the automaton of one role, and `name_space` must pass `is_valid_namespace`.
/// Throws as `table_header` does.
std::string skeleton(const Dfa& view, const std::string& name_space, const Capacities& capacities,
                     const Budget& budget);

}  // namespace gtc::cpp

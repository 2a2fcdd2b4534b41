// The table back end: a minimal automaton as one self-contained C++17 header.
#pragma once

#include <string>

#include "compiler/driver/compile.h"

namespace gtc::cpp {

/// Fills in table_monitor.hpp.in. `automaton` is that of `compiled`, and `name_space` is valid.
/// Throws TooLarge if the table is.
std::string table_header(const Compiled& compiled, const Automaton& automaton,
                         const std::string& name_space);

}  // namespace gtc::cpp

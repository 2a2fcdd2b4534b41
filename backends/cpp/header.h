// Writes a monitor as one self-contained C++17 header. Both engines fill in monitor.hpp.in, so they
// have the same API. `name_space` must pass `is_valid_namespace`. Both functions throw TooLarge if
// the tables would be too large.
#pragma once

#include <string>

#include "backends/cpp/data/capacities.h"
#include "compiler/dfa/dfa.h"
#include "compiler/driver/global_type.h"

namespace gtc::cpp {

/// A monitor that looks each step up in a table. `budget` is the one that `dfa` was built within.
/// Throws Failure if the capacities are too large together.
std::string table_header(const Dfa& dfa, const std::string& name_space,
                         const Capacities& capacities = {}, const Budget& budget = {});

/// A monitor that works each state out when it gets there. It uses the `planned` lanes, if there
/// are any, unless it has to read values.
std::string lazy_header(const driver::LazyType& type, const std::optional<Lanes>& planned,
                        const std::string& name_space);

}  // namespace gtc::cpp

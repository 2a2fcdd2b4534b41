// Writes a table monitor as one self-contained C99 header.
#pragma once

#include <string>

#include "backends/cpp/data/capacities.h"
#include "compiler/dfa/dfa.h"

namespace gtc::c {

/// The arguments and the exceptions are those of `cpp::table_header`. The names in the header start
/// with `name_space`, in which `_` replaces each `::`.
std::string table_header(const Dfa& dfa, const std::string& name_space,
                         const cpp::Capacities& capacities = {}, const Budget& budget = {});

}  // namespace gtc::c

// The pipeline for a Petri net.
#pragma once

#include <optional>

#include "compiler/driver/check.h"

namespace gtc::driver {

/// The part of `load` that is for a net. Throws Failure.
std::optional<PetriNet> load_net(Sources& sources, FileId file, const Inputs& inputs,
                                 Diagnostics& diagnostics);

/// The part of `check` that is for a net. It builds the Dfa, and reports a deadlock or transitions
/// that can never fire. Throws Failure if the net is unbounded, or a limit is passed.
void check_net(const PetriNet& spec, CheckResult& result, const Budget& budget,
               Diagnostics& diagnostics);

}  // namespace gtc::driver

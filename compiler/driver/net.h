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

/// The only check that a monitor needs of a net. It explores up to `max_checked_markings`, and
/// throws Failure if they show that the net is unbounded. Returns false, with a warning, if there
/// are more.
bool check_growth(const PetriNet& spec, const Budget& budget, Diagnostics& diagnostics);

/// The net's Dfa, or null if that passes a limit. Throws Failure if the net is unbounded.
std::shared_ptr<const Dfa> dfa_if_small(const PetriNet& spec, const Budget& budget);

}  // namespace gtc::driver

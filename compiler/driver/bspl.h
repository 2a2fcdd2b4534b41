// The pipeline for an information protocol, which is one written in BSPL or Splee.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/driver/check.h"

namespace gtc::bspl {

/// The part of `driver::load` that is for this notation. It also compiles the protocol's queries,
/// to report their errors. Throws Failure.
std::optional<InformationProtocol> load(Sources& sources, FileId file, const Inputs& inputs,
                                        Diagnostics& diagnostics);

/// The part of `driver::check` that is for this notation: safety and liveness, which need no
/// automaton. Throws Failure.
void check(const InformationProtocol& spec, driver::CheckResult& result, const Budget& budget,
           Diagnostics& diagnostics);

/// Gives the result of `check` the Dfa of the order in which one enactment's messages are sent,
/// whatever their values. With a `role`, it is the Dfa of that agent's emissions and receptions.
/// Throws Failure if there is no such agent, or a limit is passed.
void add_order_dfa(driver::CheckResult& result, std::string_view role, const Budget& budget);

/// Adds the Dfa of the whole protocol, unless that takes more than `max_incidental_states`.
void add_order_dfa_if_small(driver::CheckResult& result, const Budget& budget);

}  // namespace gtc::bspl

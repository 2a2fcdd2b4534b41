// The pipeline for information protocols.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/driver/compile.h"

namespace gtc::bspl {

/// Reads the protocol and compiles its queries, and verifies it if asked to. Of the result, only
/// `information` and the protocol's name are filled in. Returns null if the file is ill formed.
std::unique_ptr<Compiled> compile(Sources& sources, FileId file, const Inputs& inputs,
                                  const Budget& budget, Diagnostics& diagnostics, bool verifies);

/// Adds the minimal automaton of one enactment's emissions, with the messages that back ends need.
/// Unless `role` is empty, it is that of one agent's emissions and receptions. Throws Failure if
/// there is no such agent, or past a limit.
void add_automaton(Compiled& compiled, std::string_view role, const Budget& budget);

/// The whole one, unless it takes more than `max_incidental_states`.
void add_automaton_if_small(Compiled& compiled, const Budget& budget);

}  // namespace gtc::bspl

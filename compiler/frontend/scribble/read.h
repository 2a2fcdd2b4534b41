// The front end for the global protocols of Scribble and nuScr.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::scribble {

/// Reads the protocol that `inputs` selects, with those that it calls in any module. At the first
/// error, reports it and returns nothing. It allows the `nondeterministic` diagnostic, since
/// Scribble lets branches start with the same message.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs, bool is_nuscr,
                             Diagnostics& diagnostics);

/// The names of the protocols that are not `aux`, or none if the file does not parse.
std::vector<std::string> entry_points(const Sources& sources, FileId file);

}  // namespace gtc::scribble

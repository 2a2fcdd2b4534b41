// The front end for the global protocols of Scribble and nuScr.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::scribble {

/// One protocol of the file, with those that it calls. Reports the first error, and then returns
/// nothing. It allows `nondeterministic`, as Scribble lets branches start alike.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs, bool is_nuscr,
                             Diagnostics& diagnostics);

/// The protocols that are not `aux`. None if the file does not parse.
std::vector<std::string> entry_points(const Sources& sources, FileId file);

}  // namespace gtc::scribble

// The front end for place/transition nets in PNML.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/net.h"

namespace gtc::pnml {

/// One net of the file. Returns nothing, having said why, if it is ill formed. Throws Failure if
/// the file is, or has no such net.
std::optional<Net> read(Sources& sources, FileId file, const Inputs& inputs,
                        Diagnostics& diagnostics);

/// None if the file does not parse.
std::vector<std::string> net_names(const Sources& sources, FileId file);

}  // namespace gtc::pnml

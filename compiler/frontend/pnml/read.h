// The front end for place/transition nets and symmetric nets in PNML.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/net.h"

namespace gtc::pnml {

/// Reads the net that `inputs` selects, and unfolds it if it is symmetric. If the net is ill
/// formed, reports errors and returns nothing. Throws Failure if the XML is malformed, there is no
/// such net, it uses an extension, or a label of a symmetric net has an error.
std::optional<Net> read(Sources& sources, FileId file, const Inputs& inputs,
                        Diagnostics& diagnostics);

/// The names of the file's nets, or none if the file does not parse.
std::vector<std::string> net_names(const Sources& sources, FileId file);

}  // namespace gtc::pnml

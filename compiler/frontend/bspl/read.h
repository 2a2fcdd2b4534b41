// The front end for BSPL and Splee.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

/// One protocol of the file, with those that it refers to. Returns nothing, having said why, if one
/// of those is ill formed. Throws Failure if there is no such protocol, or past a limit.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics);

/// Those with errors too.
std::vector<std::string> protocol_names(const Sources& sources, FileId file);

}  // namespace gtc::bspl

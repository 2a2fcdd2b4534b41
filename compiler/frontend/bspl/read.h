// The front end for BSPL and Splee. It parses a file, flattens one of its protocols, and assigns
// the keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

/// Reads the protocol that `inputs` selects, with those that it refers to. If any of them is ill
/// formed, reports errors and returns nothing. Throws Failure if there is no such protocol, or a
/// limit is exceeded.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics);

/// The names of the file's protocols, including those that have errors.
std::vector<std::string> protocol_names(const Sources& sources, FileId file);

}  // namespace gtc::bspl

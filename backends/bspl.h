// Exports an information protocol as plain BSPL, for tools that do not know Splee. What is exported
// is the reduced model that gtc verifies, in which each set role has a fixed number of members.
#pragma once

#include <string>

#include "compiler/driver/spec.h"

namespace gtc {

/// Writes one BSPL protocol for each way to choose the members of the subroles. Throws TooLarge if
/// there are too many ways, or the result is too large.
std::string to_bspl(const bspl::InformationProtocol& information);

}  // namespace gtc

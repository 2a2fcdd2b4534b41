// The small model of an information protocol, as plain BSPL.
#pragma once

#include <string>

#include "compiler/driver/compile.h"

namespace gtc {

/// A protocol for each way to choose the members of the subroles. Throws TooLarge.
std::string to_bspl(const bspl::CheckedBspl& information);

}  // namespace gtc

// Resolves a protocol's names, and writes out the protocols that it refers to.
#pragma once

#include <optional>
#include <vector>

#include "compiler/frontend/bspl/parse.h"

namespace gtc::bspl {

/// All but the keys. `entry` is one of `declarations`. Returns nothing if it has reported an error,
/// and throws TooLarge past a limit.
std::optional<Protocol> flatten(const std::vector<Declaration>& declarations,
                                const Declaration& entry, Sources& sources,
                                Diagnostics& diagnostics);

}  // namespace gtc::bspl

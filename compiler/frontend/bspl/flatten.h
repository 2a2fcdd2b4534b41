// Flattens a BSPL or Splee protocol: resolves its names, and expands its references to other
// protocols.
#pragma once

#include <optional>
#include <vector>

#include "compiler/frontend/bspl/parse.h"

namespace gtc::bspl {

/// Builds the model of `entry`, which is one of `declarations`. The `key` fields are left for
/// `assign_keys`. Returns nothing if it has reported an error, and throws TooLarge past a limit.
std::optional<Protocol> flatten(const std::vector<Declaration>& declarations,
                                const Declaration& entry, Sources& sources,
                                Diagnostics& diagnostics);

}  // namespace gtc::bspl

// The front end for .gt files.
#pragma once

#include <optional>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reads a file and its imports, and reports everything that is ill formed in them: `syntax`,
/// `undefined`, `duplicate` and `invalid`. Returns a protocol only if there is nothing of the kind.
/// Passes `allow` declarations on to `diagnostics`. Throws TooLarge past a limit.
///
/// The result is `earlier` with the spec's parts added and its `main`. The two share the variables
/// of one name, and nothing else.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics, Protocol earlier = {});

}  // namespace gtc::gt_frontend

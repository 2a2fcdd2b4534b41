// The front end for .gt files.
#pragma once

#include <optional>

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reads one file, and reports everything that is ill formed in it: `syntax`, `undefined`,
/// `duplicate` and `invalid`. Returns a protocol only if there is nothing of the kind. Passes the
/// file's `allow` declarations on to `diagnostics`. Throws TooLarge past a limit.
std::optional<Protocol> read(const Sources& sources, FileId file, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

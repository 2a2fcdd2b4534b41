// The front end for .gt files. It parses a file and its imports, expands loops and micro-protocols,
// and resolves names into a Protocol.
#pragma once

#include <optional>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reads a file and its imports, and reports every `syntax`, `undefined`, `duplicate` and `invalid`
/// error in them. Returns a protocol only if there are none. Passes `allow` declarations on to
/// `diagnostics`. Throws TooLarge past a limit.
///
/// To compose specs, pass the protocol read so far as `earlier`. The result is that protocol with
/// this spec's parts added, and with this spec's `main`. The two specs share the variables and the
/// keys that have the same name, and nothing else.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics, Protocol earlier = {});

}  // namespace gtc::gt_frontend

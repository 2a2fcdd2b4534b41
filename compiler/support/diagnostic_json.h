// Diagnostics as programs read them. docs/reference/commands.md lists the keys, which are fixed.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>

#include "compiler/support/diagnostic.h"

namespace gtc {

/// Writes the attribute `diagnostics`, and `omitted` if some were only counted. A diagnostic that
/// has no place is attributed to `file`.
void write_diagnostics(llvm::json::OStream& json, const Diagnostics& diagnostics,
                       const Sources& sources, const std::string& file);

}  // namespace gtc

// The report of `--format json`. Its keys are fixed: docs/commands.md lists them.
#pragma once

#include <string>

#include "compiler/driver/compile.h"

namespace gtc::tool {

/// One line. `compiled` is null if the file could not be read or was ill formed.
std::string json_report(const std::string& file, const Compiled* compiled,
                        const Diagnostics& diagnostics, const Sources& sources);

}  // namespace gtc::tool

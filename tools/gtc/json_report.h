// The report of `--format json`. Its keys are fixed: docs/reference/commands.md lists them.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>

#include "compiler/driver/check.h"

namespace gtc::tool {

/// Writes the keys that a command adds.
using MoreKeys = llvm::function_ref<void(llvm::json::OStream&)>;

/// One line. `spec` is null if the file could not be read or was ill formed.
std::string json_report(const std::string& file, const driver::Spec* spec,
                        const driver::CheckResult& result, const Diagnostics& diagnostics,
                        const Sources& sources, MoreKeys more);

}  // namespace gtc::tool

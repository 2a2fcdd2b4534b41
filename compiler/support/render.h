// Formats diagnostics as text for a terminal.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include "compiler/support/diagnostic.h"
#include "compiler/support/source.h"

namespace gtc {

/// Writes each diagnostic as `FILE:LINE:COLUMN: error[CODE]: ...`, then the marked source lines,
/// the trace and the help. Uses colour if `out` has it enabled.
///
/// llvm::SourceMgr is not used because it leaves the carets off a line that is not ASCII.
void render(const Diagnostics& diagnostics, const Sources& sources, llvm::raw_ostream& out);

/// One diagnostic in the same format, without colour.
std::string to_text(const Diagnostic& diagnostic, bool is_error, const Sources& sources);

}  // namespace gtc

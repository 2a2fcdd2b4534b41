// From a file's text to its tree. Only this, and what it uses, knows ANTLR.
#pragma once

#include <optional>
#include <vector>

#include "compiler/frontend/gt/parser/tree.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Each declaration that does not parse is reported, left out, and noted in `gaps`. Returns nothing
/// if the file is not text. Throws TooLarge if it has too many tokens or nests too deep.
std::optional<std::vector<tree::Declaration>> parse(const Sources& sources, FileId file,
                                                    tree::Gaps& gaps, Diagnostics& diagnostics);

/// A condition or a value, if the text at `span` is that.
std::optional<tree::Formula> parse_formula(const Sources& sources, Span span,
                                           Diagnostics& diagnostics);

/// `NAME=VALUE`, if the text at `span` is that. The rest is left to the caller to report.
std::optional<tree::Constant> parse_setting(const Sources& sources, Span span,
                                            Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

// Parses the text of a .gt file into syntax trees. ANTLR is hidden behind this interface.
#pragma once

#include <optional>
#include <vector>

#include "compiler/frontend/gt/parser/tree.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Parses a whole file. A declaration with a syntax error is reported, left out, and noted in
/// `gaps`. Returns nothing if the file is not text. Throws TooLarge if it has too many tokens or
/// nests too deep.
std::optional<std::vector<tree::Declaration>> parse(const Sources& sources, FileId file,
                                                    tree::Gaps& gaps, Diagnostics& diagnostics);

/// Parses the text at `span` as a condition or a value. Returns nothing if it is not one.
std::optional<tree::Formula> parse_formula(const Sources& sources, Span span,
                                           Diagnostics& diagnostics);

/// Parses the text at `span` as `NAME=VALUE`. If it is not that, returns nothing, and the caller
/// must report it.
std::optional<tree::Constant> parse_setting(const Sources& sources, Span span,
                                            Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend

// Turns a syntax error in a .gt file into a diagnostic that says what the author most likely got
// wrong.
#pragma once

#include <vector>

#include "compiler/frontend/gt/parser/syntax.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

struct SyntaxError {
  Diagnostic diagnostic;
  /// True if only a `;` is missing, so that the offending token starts the next declaration.
  bool lacks_semicolon = false;
};

/// Explains `syntax.mismatch()`. `before` has the declaration's tokens before the offending one,
/// and `after` is the token that follows it.
SyntaxError explain(const Syntax& syntax, const std::vector<antlr4::Token*>& before,
                    const antlr4::Token* after, bool is_in_loop);

}  // namespace gtc::gt_frontend

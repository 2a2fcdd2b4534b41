// From the place where the parser stopped to what the author most likely got wrong.
#pragma once

#include <vector>

#include "compiler/frontend/gt/parser/syntax.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

struct SyntaxError {
  Diagnostic diagnostic;
  /// If so, the offending token starts the next declaration.
  bool lacks_semicolon = false;
};

/// Explains the last mismatch. `before` has the declaration's tokens up to the offending one.
/// `after` follows that.
SyntaxError explain(const Syntax& syntax, const std::vector<antlr4::Token*>& before,
                    const antlr4::Token* after, bool is_in_loop);

}  // namespace gtc::gt_frontend

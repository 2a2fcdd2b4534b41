// From the place where the parser stopped to what the author most likely got wrong.
#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "compiler/frontend/gt/syntax.h"

namespace gtc::gt_frontend {

struct Failure {
  const antlr4::Token* offending = nullptr;
  /// The types of the tokens that could have stood there.
  std::set<std::size_t> expected;
};

struct SyntaxError {
  Diagnostic diagnostic;
  /// If so, the offending token starts the next declaration.
  bool lacks_semicolon = false;
};

/// `before` has the declaration's tokens up to the offending one. `after` follows that.
SyntaxError explain(const Syntax& syntax, const std::vector<antlr4::Token*>& before,
                    const Failure& failure, const antlr4::Token* after);

}  // namespace gtc::gt_frontend

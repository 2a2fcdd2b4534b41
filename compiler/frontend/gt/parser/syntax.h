// The ANTLR lexer and parser for the .gt grammar, run on a piece of a file.
#pragma once

#include <GtLexer.h>
#include <GtParser.h>

#include "compiler/frontend/syntax.h"

namespace gtc::gt_frontend {

class Syntax : public BasicSyntax<GtLexer, GtParser> {
 public:
  Syntax(const Sources& sources, Span piece);
};

}  // namespace gtc::gt_frontend

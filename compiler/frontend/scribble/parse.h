// Parses a Scribble file into ANTLR's tree.
#pragma once

#include <ScribbleLexer.h>
#include <ScribbleParser.h>

#include "compiler/frontend/syntax.h"

namespace gtc::scribble {

class Syntax : public BasicSyntax<ScribbleLexer, ScribbleParser> {
 public:
  /// The file must have passed `check_is_text`. Throws TooLarge if it has too many tokens or nests
  /// too deep.
  Syntax(const Sources& sources, FileId file);

  /// Throws Failure at the first error: `unsupported` for a form of the language that gtc does not
  /// read, and otherwise `syntax`.
  ScribbleParser::FileContext* parse_file();

 private:
  std::optional<Diagnostic> unsupported_form();
  Diagnostic unexpected();
};

}  // namespace gtc::scribble

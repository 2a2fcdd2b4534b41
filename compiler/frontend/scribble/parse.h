// Parses a Scribble file into ANTLR's tree.
#pragma once

#include <ScribbleLexer.h>
#include <ScribbleParser.h>

#include "compiler/frontend/syntax.h"

namespace gtc::scribble {

using Tree = ScribbleParser;
using Node = antlr4::ParserRuleContext;

class Syntax : public BasicSyntax<ScribbleLexer, ScribbleParser> {
 public:
  /// The file must have passed `check_is_text`. Throws TooLarge if it has too many tokens or nests
  /// too deep.
  Syntax(const Sources& sources, FileId file);
  /// For the text between the quotes of an annotation.
  Syntax(const Sources& sources, Span piece);

  /// Throws Failure at the first error: `unsupported` for a form of the language that gtc does not
  /// read, and otherwise `syntax`.
  Tree::FileContext* parse_file();
  /// Parses the whole text as one expression. Throws Failure.
  Tree::ExpressionContext* parse_annotation();

  /// Whether a `(*# ... #*)` before the first declaration lists `name`.
  bool has_pragma(std::string_view name);

 private:
  std::optional<Diagnostic> unsupported_form();
  bool follows_call(std::size_t index);
  Diagnostic unexpected();
  std::vector<std::string> expected_words() const;
};

}  // namespace gtc::scribble

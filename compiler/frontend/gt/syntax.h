// From a file's text to ANTLR's parse trees.
#pragma once

#include <GtLexer.h>
#include <GtParser.h>
#include <llvm/ADT/StringSet.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// Reports a `syntax` error unless the file is UTF-8 text. ANTLR throws on some invalid bytes and
/// drops others, so this comes first.
bool check_is_text(const Sources& sources, FileId file, Diagnostics& diagnostics);

/// The declarations of a file that is text. Each one that does not parse is reported and left out.
class Syntax {
 public:
  /// Throws TooLarge if the file has too many tokens or nests too deep.
  Syntax(const Sources& sources, FileId file, Diagnostics& diagnostics);

  const std::vector<GtParser::DeclarationContext*>& declarations() const { return declarations_; }

  /// Whether a declaration that was left out might have declared `name`.
  bool was_skipped(std::string_view name) const {
    return swallowed_rest_ || skipped_words_.contains(name);
  }

  bool skipped_any() const { return !skipped_words_.empty(); }

  Span span(const antlr4::Token* token) const;
  Span span(const antlr4::ParserRuleContext* node) const;
  std::string_view text(Span span) const { return source_.text(span); }
  std::string_view text(const antlr4::Token* token) const { return text(span(token)); }
  std::string_view text(const antlr4::ParserRuleContext* node) const { return text(span(node)); }

 private:
  void check_limits();
  void skip_declaration(std::size_t first, std::size_t last, bool ends_there);

  const SourceFile& source_;
  FileId file_;
  /// ANTLR counts characters. This has each one's offset in bytes, and then the file's size.
  std::vector<std::uint32_t> offsets_;
  antlr4::ANTLRInputStream input_;
  GtLexer lexer_;
  antlr4::CommonTokenStream tokens_;
  GtParser parser_;
  std::vector<GtParser::DeclarationContext*> declarations_;
  llvm::StringSet<> skipped_words_;
  bool swallowed_rest_ = false;
};

}  // namespace gtc::gt_frontend

// ANTLR's lexer and parser, on a piece of a file.
#pragma once

#include <GtLexer.h>
#include <GtParser.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/support/source.h"

namespace gtc::gt_frontend {

/// Where a rule stopped fitting.
struct Mismatch {
  antlr4::Token* offending = nullptr;
  /// The types of all the tokens that could have come there.
  std::set<std::size_t> expected;
};

class Syntax {
 public:
  /// The text must be UTF-8. Throws TooLarge if it has too many tokens or nests too deep.
  Syntax(const Sources& sources, Span piece);

  /// The tree of the rule at the next token, or null. It lasts as long as this.
  template <class Node>
  Node* parse(Node* (GtParser::*rule)()) {
    try {
      return (parser_.*rule)();
    } catch (const Abandoned&) {
      return nullptr;
    }
  }

  /// The same, but null unless it takes all the tokens.
  template <class Node>
  Node* parse_all(Node* (GtParser::*rule)()) {
    Node* node = parse(rule);
    return is_at_end() ? node : nullptr;
  }

  /// Of the last `parse` that failed.
  const Mismatch& mismatch() const { return mismatch_; }

  antlr4::CommonTokenStream& tokens() { return tokens_; }
  bool is_at_end() { return tokens_.LA(1) == antlr4::Token::EOF; }

  Span span(const antlr4::Token* token) const;
  Span span(const antlr4::ParserRuleContext* node) const;
  std::string_view text(Span span) const { return source_.text(span); }
  std::string_view text(const antlr4::Token* token) const { return text(span(token)); }
  std::string_view text(const antlr4::ParserRuleContext* node) const { return text(span(node)); }

 private:
  struct Abandoned : std::exception {};
  class AbandonOnError;

  void check_limits();

  const SourceFile& source_;
  FileId file_;
  /// ANTLR counts characters. This has each one's offset in bytes, and then that of the end.
  std::vector<std::uint32_t> offsets_;
  antlr4::ANTLRInputStream input_;
  GtLexer lexer_;
  antlr4::CommonTokenStream tokens_;
  GtParser parser_;
  Mismatch mismatch_;
};

}  // namespace gtc::gt_frontend

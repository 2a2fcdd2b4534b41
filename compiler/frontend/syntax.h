// An ANTLR lexer and parser, on a piece of a file.
#pragma once

#include <antlr4-runtime.h>

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace gtc {

/// Reports a file that is not. ANTLR throws on some invalid bytes and drops others, so this comes
/// first.
bool check_is_text(const Sources& sources, FileId file, Diagnostics& diagnostics);

/// Where a rule stopped fitting.
struct Mismatch {
  antlr4::Token* offending = nullptr;
  /// The types of all the tokens that could have come there.
  std::set<std::size_t> expected;
};

/// The part of Syntax that is the same for every grammar.
class ParsedText {
 public:
  /// How deep brackets nest after a token of this type.
  using Nesting = std::size_t (*)(std::size_t before, std::size_t type);

  /// Of the last `parse` that failed.
  const Mismatch& mismatch() const { return mismatch_; }

  Span span(const antlr4::Token* token) const;
  Span span(const antlr4::ParserRuleContext* node) const;
  std::string_view text(Span span) const { return source_.text(span); }
  std::string_view text(const antlr4::Token* token) const { return text(span(token)); }
  std::string_view text(const antlr4::ParserRuleContext* node) const { return text(span(node)); }

 protected:
  struct Abandoned : std::exception {};

  ParsedText(const Sources& sources, Span piece);

  antlr4::CharStream* input() { return &input_; }
  void check_limits(antlr4::TokenStream& tokens, Nesting nesting) const;
  void abandon_on_error(antlr4::Parser& parser);

 private:
  class AbandonOnError;

  const SourceFile& source_;
  FileId file_;
  /// ANTLR counts characters. This has each one's offset in bytes, and then that of the end.
  std::vector<std::uint32_t> offsets_;
  antlr4::ANTLRInputStream input_;
  Mismatch mismatch_;
};

template <class Lexer, class Parser>
class BasicSyntax : public ParsedText {
 public:
  /// The text must be UTF-8. Throws TooLarge if it has too many tokens or nests too deep.
  BasicSyntax(const Sources& sources, Span piece, Nesting nesting)
      : ParsedText(sources, piece), lexer_(input()), tokens_(&lexer_), parser_(&tokens_) {
    check_limits(tokens_, nesting);
    abandon_on_error(parser_);
  }

  /// The tree of the rule at the next token, or null. It lasts as long as this.
  template <class Node>
  Node* parse(Node* (Parser::*rule)()) {
    try {
      return (parser_.*rule)();
    } catch (const Abandoned&) {
      return nullptr;
    }
  }

  /// The same, but null unless it takes all the tokens.
  template <class Node>
  Node* parse_all(Node* (Parser::*rule)()) {
    Node* node = parse(rule);
    return is_at_end() ? node : nullptr;
  }

  const Lexer& lexer() const { return lexer_; }
  antlr4::CommonTokenStream& tokens() { return tokens_; }
  Parser& parser() { return parser_; }
  bool is_at_end() { return tokens_.LA(1) == antlr4::Token::EOF; }

 private:
  Lexer lexer_;
  antlr4::CommonTokenStream tokens_;
  Parser parser_;
};

}  // namespace gtc

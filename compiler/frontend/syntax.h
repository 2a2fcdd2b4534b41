// What the ANTLR front ends share: lexing and parsing a piece of a file, spans for tokens, limits,
// and the facts from which a syntax error is explained.
#pragma once

#include <antlr4-runtime.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace gtc {

/// Whether the file is UTF-8 with no NUL bytes. If not, it reports an error. Call this before
/// parsing, since ANTLR throws on some invalid bytes and silently drops others.
bool check_is_text(const Sources& sources, FileId file, Diagnostics& diagnostics);

/// A syntax error: the token at which parsing failed, and what would have been accepted there.
struct Mismatch {
  antlr4::Token* offending = nullptr;
  /// The types of all the tokens that could have come there.
  std::set<std::size_t> expected;
};

/// The part of BasicSyntax that does not depend on the grammar.
class ParsedText {
 public:
  /// Gives the depth of brackets after a token of this type, from the depth before it.
  using Nesting = std::size_t (*)(std::size_t before, std::size_t type);

  /// The error of the last `parse` that failed.
  const Mismatch& mismatch() const { return mismatch_; }

  /// Describes that error: "expected ..., found ...". `expected` has the alternatives in words.
  std::string mismatch_text(const std::vector<std::string>& expected) const;

  /// The comments that the lexer found, in order.
  const std::vector<Span>& comments() const { return comments_; }

  Span span(const antlr4::Token* token) const;
  Span span(const antlr4::ParserRuleContext* node) const;
  std::string_view text(Span span) const { return source_.text(span); }
  std::string_view text(const antlr4::Token* token) const { return text(span(token)); }
  std::string_view text(const antlr4::ParserRuleContext* node) const { return text(span(node)); }

 protected:
  /// Thrown at the first syntax error, and caught by `parse`.
  struct Abandoned : std::exception {};

  /// Moves each token of the hidden channel, which is a comment, from the lexer's output to the
  /// text's `comments`. The front ends can then take tokens with adjacent indices to be neighbours,
  /// and a file full of comments costs only a span for each.
  template <class Lexer>
  class CommentFilter : public Lexer {
   public:
    explicit CommentFilter(ParsedText& text) : Lexer(&text.input_), parsed_(text) {}

    std::unique_ptr<antlr4::Token> nextToken() override {
      std::unique_ptr<antlr4::Token> next = Lexer::nextToken();
      for (; next->getChannel() == antlr4::Token::HIDDEN_CHANNEL; next = Lexer::nextToken())
        parsed_.comments_.push_back(parsed_.span(next.get()));
      return next;
    }

   private:
    ParsedText& parsed_;
  };

  ParsedText(const Sources& sources, Span piece);

  void check_limits(antlr4::TokenStream& tokens, Nesting nesting) const;
  void abandon_on_error(antlr4::Parser& parser);

 private:
  class AbandonOnError;

  const SourceFile& source_;
  FileId file_;
  /// ANTLR counts characters, and spans count bytes. This has the byte offset of each character,
  /// and then that of the end.
  std::vector<std::uint32_t> offsets_;
  antlr4::ANTLRInputStream input_;
  Mismatch mismatch_;
  std::vector<Span> comments_;
};

/// The lexer and the parser of one grammar, on a piece of a file.
template <class Lexer, class Parser>
class BasicSyntax : public ParsedText {
 public:
  /// The text must be UTF-8. Throws TooLarge if it has too many tokens or nests too deep.
  BasicSyntax(const Sources& sources, Span piece, Nesting nesting)
      : ParsedText(sources, piece), lexer_(*this), tokens_(&lexer_), parser_(&tokens_) {
    check_limits(tokens_, nesting);
    abandon_on_error(parser_);
  }

  /// Parses `rule`, starting at the next token. Returns its tree, which this object owns, or null
  /// on a syntax error.
  template <class Node>
  Node* parse(Node* (Parser::*rule)()) {
    try {
      return (parser_.*rule)();
    } catch (const Abandoned&) {
      return nullptr;
    }
  }

  /// Like `parse`, but also returns null if any tokens are left over.
  template <class Node>
  Node* parse_all(Node* (Parser::*rule)()) {
    Node* node = parse(rule);
    return is_at_end() ? node : nullptr;
  }

  /// The text of a keyword or a punctuation mark, or "" if tokens of this type vary in their text.
  std::string spelling(std::size_t type) const {
    return llvm::StringRef(lexer_.getVocabulary().getLiteralName(type)).trim('\'').str();
  }

  const Lexer& lexer() const { return lexer_; }
  antlr4::CommonTokenStream& tokens() { return tokens_; }
  Parser& parser() { return parser_; }
  bool is_at_end() { return tokens_.LA(1) == antlr4::Token::EOF; }

 private:
  CommentFilter<Lexer> lexer_;
  antlr4::CommonTokenStream tokens_;
  Parser parser_;
};

}  // namespace gtc

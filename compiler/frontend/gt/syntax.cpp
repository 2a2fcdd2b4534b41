#include "compiler/frontend/gt/syntax.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "compiler/frontend/gt/syntax_error.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using antlr4::Token;

struct Abandoned : std::exception {};

/// Gives up on a declaration at its first error, and knows every token that could have come there.
/// ANTLR's own strategy guesses at a repair, which makes one slip into several errors.
class AbandonOnError : public antlr4::DefaultErrorStrategy {
 public:
  /// Called before each optional part. The parser forgets the parts that it has passed over.
  void sync(antlr4::Parser* parser) override {
    if (parser->getCurrentToken() != failure_.offending) states_.clear();
    failure_.offending = parser->getCurrentToken();
    states_.push_back(parser->getATN().states[parser->getState()]);
  }

  Token* recoverInline(antlr4::Parser* parser) override {
    sync(parser);
    abandon(parser);
  }

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    sync(parser);
    const auto* dead_end = dynamic_cast<const antlr4::NoViableAltException*>(&error);
    if (dead_end != nullptr && dead_end->getOffendingToken() != failure_.offending) {
      // The parser was looking ahead when it failed.
      failure_.offending = dead_end->getOffendingToken();
      states_.clear();
      for (const auto& config : dead_end->getDeadEndConfigs()->configs) {
        states_.push_back(config->state);
      }
    }
    abandon(parser);
  }

  const Failure& failure() const { return failure_; }

 private:
  [[noreturn]] void abandon(antlr4::Parser* parser) {
    failure_.expected.clear();
    for (antlr4::atn::ATNState* state : states_) {
      for (const auto type : parser->getATN().nextTokens(state).toList()) {
        if (type > 0) failure_.expected.insert(static_cast<std::size_t>(type));
      }
    }
    states_.clear();
    throw Abandoned();
  }

  Failure failure_;
  std::vector<antlr4::atn::ATNState*> states_;
};

std::vector<std::uint32_t> character_offsets(std::string_view text) {
  std::vector<std::uint32_t> offsets;
  for (std::uint32_t offset = 0; offset <= text.size(); ++offset) {
    if (offset == text.size() || !is_continuation(text[offset])) offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace

bool check_is_text(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  const std::string_view text = sources[file].text();
  std::size_t bad = text.size();
  const bool is_utf8 = llvm::json::isUTF8(text, &bad);
  bad = std::min(bad, text.find('\0'));
  if (is_utf8 && bad == text.size()) return true;
  const auto offset = static_cast<std::uint32_t>(bad);
  diagnostics.report(
      {.code = Code::syntax,
       .message = "the file is not UTF-8 text",
       .marks = {{{file, offset, offset + 1},
                  text[bad] == '\0' ? "this is a zero byte" : "this byte is not UTF-8"}},
       .help = "if it is a spec in UTF-16 or another encoding, save it as UTF-8"});
  return false;
}

Syntax::Syntax(const Sources& sources, FileId file, Diagnostics& diagnostics)
    : source_(sources[file]),
      file_(file),
      offsets_(character_offsets(source_.text())),
      input_(std::string(source_.text())),
      lexer_(&input_),
      tokens_(&lexer_),
      parser_(&tokens_) {
  check_limits();
  const auto strategy = std::make_shared<AbandonOnError>();
  parser_.removeErrorListeners();
  parser_.setErrorHandler(strategy);
  for (std::size_t errors = 0; tokens_.LA(1) != Token::EOF && !swallowed_rest_;) {
    const std::size_t first = tokens_.index();
    try {
      declarations_.push_back(parser_.declaration());
    } catch (const Abandoned&) {
      const Failure& failure = strategy->failure();
      const std::size_t offending = failure.offending->getTokenIndex();
      std::vector<Token*> before;
      for (std::size_t at = first; at < offending; ++at) before.push_back(tokens_.get(at));
      const Token* after = tokens_.get(std::min(offending + 1, tokens_.size() - 1));
      const SyntaxError error = explain(*this, before, failure, after);
      diagnostics.report(error.diagnostic);
      if (++errors == max_syntax_errors) swallowed_rest_ = true;
      skip_declaration(first, offending - (error.lacks_semicolon ? 1 : 0), error.lacks_semicolon);
    }
  }
}

/// Lexes the whole file. The parser recurses for each parenthesis, so the depth is checked before.
void Syntax::check_limits() {
  std::size_t depth = 0;
  for (std::size_t count = 1; tokens_.LA(1) != Token::EOF; ++count, tokens_.consume()) {
    const Token* token = tokens_.LT(1);
    if (token->getType() == GtLexer::SEMICOLON) depth = 0;
    if (token->getType() == GtLexer::CLOSE && depth > 0) --depth;
    if (token->getType() == GtLexer::OPEN && ++depth > max_nesting) {
      throw TooLarge(concat("parentheses nest more than ", max_nesting, " deep"),
                     "move the inner part into a definition of its own", {{span(token)}});
    }
    if (count > max_tokens) {
      throw TooLarge(concat("the file has more than ", counted(max_tokens, "token")),
                     "write what recurs as a repetition or a definition", {{span(token)}});
    }
  }
  tokens_.seek(0);
}

/// Moves on to the next declaration: past `last` if that ends this one, and else past a `;`.
void Syntax::skip_declaration(std::size_t first, std::size_t last, bool ends_there) {
  tokens_.seek(first);
  const bool is_remark = text(tokens_.get(first)) == "#";  // a comment, in other languages
  while (tokens_.LA(1) != Token::EOF) {
    const Token* token = tokens_.LT(1);
    if (is_remark && token->getLine() > tokens_.get(first)->getLine()) break;
    skipped_words_.insert(text(token));
    tokens_.consume();
    const std::size_t type = token->getType();
    if (type == GtLexer::UNCLOSED_COMMENT) swallowed_rest_ = true;
    const bool is_end =
        ends_there || type == GtLexer::SEMICOLON || type == GtLexer::UNCLOSED_STRING;
    if (is_end && !is_remark && token->getTokenIndex() >= last) break;
  }
}

Span Syntax::span(const Token* token) const {
  const std::uint32_t begin = offsets_[token->getStartIndex()];
  return {file_, begin,
          token->getType() == Token::EOF ? begin : offsets_[token->getStopIndex() + 1]};
}

Span Syntax::span(const antlr4::ParserRuleContext* node) const {
  return {file_, span(node->start).begin, span(node->stop).end};
}

}  // namespace gtc::gt_frontend

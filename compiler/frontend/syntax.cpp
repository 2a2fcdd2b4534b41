#include "compiler/frontend/syntax.h"

#include <llvm/Support/JSON.h>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using antlr4::Token;

std::vector<std::uint32_t> character_offsets(std::string_view text, Span piece) {
  std::vector<std::uint32_t> offsets;
  for (std::uint32_t offset = piece.begin; offset <= piece.end; ++offset) {
    if (offset == piece.end || !is_continuation(text[offset])) offsets.push_back(offset);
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
  diagnostics.report(Code::syntax, "the file is not UTF-8 text",
                     {{{file, offset, offset + 1},
                       text[bad] == '\0' ? "this is a zero byte" : "this byte is not UTF-8"}},
                     "if it is a spec in UTF-16 or another encoding, save it as UTF-8");
  return false;
}

/// An error strategy that stops at the first error, and records every token that could have come
/// there. ANTLR's own strategy guesses at a repair, which turns one mistake into several errors.
class ParsedText::AbandonOnError : public antlr4::DefaultErrorStrategy {
 public:
  explicit AbandonOnError(Mismatch& mismatch) : mismatch_(mismatch) {}

  /// ANTLR calls this before each optional part of a rule. It forgets the parts that it skips, so
  /// this records them: their first tokens were expected too.
  void sync(antlr4::Parser* parser) override {
    if (parser->getCurrentToken() != mismatch_.offending) states_.clear();
    mismatch_.offending = parser->getCurrentToken();
    states_.push_back(parser->getATN().states[parser->getState()]);
  }

  Token* recoverInline(antlr4::Parser* parser) override {
    sync(parser);
    abandon(parser);
  }

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    sync(parser);
    const auto* dead_end = dynamic_cast<const antlr4::NoViableAltException*>(&error);
    if (dead_end != nullptr && dead_end->getOffendingToken() != mismatch_.offending) {
      // The parser was looking ahead when it failed.
      mismatch_.offending = dead_end->getOffendingToken();
      states_.clear();
      for (const auto& config : dead_end->getDeadEndConfigs()->configs) {
        states_.push_back(config->state);
      }
    }
    abandon(parser);
  }

 private:
  [[noreturn]] void abandon(antlr4::Parser* parser) {
    mismatch_.expected.clear();
    for (antlr4::atn::ATNState* state : states_) {
      for (const auto type : parser->getATN().nextTokens(state).toList()) {
        if (type > 0) mismatch_.expected.insert(static_cast<std::size_t>(type));
      }
    }
    states_.clear();
    throw Abandoned();
  }

  Mismatch& mismatch_;
  std::vector<antlr4::atn::ATNState*> states_;
};

ParsedText::ParsedText(const Sources& sources, Span piece)
    : source_(sources[piece.file]),
      file_(piece.file),
      offsets_(character_offsets(source_.text(), piece)),
      input_(std::string(source_.text(piece))) {}

void ParsedText::abandon_on_error(antlr4::Parser& parser) {
  parser.removeErrorListeners();
  parser.setErrorHandler(std::make_shared<AbandonOnError>(mismatch_));
  // SLL prediction is enough, since no decision in these grammars depends on the enclosing rules.
  // The default mode would examine those at every ambiguous decision.
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
}

/// Lexes all the text, and checks the number of tokens and the depth of brackets. The parser
/// recurses for each bracket, so this must come first.
void ParsedText::check_limits(antlr4::TokenStream& tokens, Nesting nesting) const {
  std::size_t depth = 0;
  for (std::size_t count = 1; tokens.LA(1) != Token::EOF; ++count, tokens.consume()) {
    const Token* token = tokens.LT(1);
    depth = nesting(depth, token->getType());
    if (depth > max_nesting) {
      throw TooLarge(concat("brackets nest more than ", max_nesting, " deep"),
                     "move the inner part into a definition of its own", {{span(token)}});
    }
    if (count > max_tokens) {
      throw TooLarge(concat("the file has more than ", counted(max_tokens, "token")),
                     "write what recurs as a repetition or a definition", {{span(token)}});
    }
  }
  tokens.seek(0);
}

std::string ParsedText::mismatch_text(const std::vector<std::string>& expected) const {
  const Token* found = mismatch_.offending;
  return concat("expected ", listed(expected, "or"), ", found ",
                found->getType() == Token::EOF ? "the end of the file" : ticked(text(found)));
}

Span ParsedText::span(const Token* token) const {
  const std::uint32_t begin = offsets_[token->getStartIndex()];
  return {file_, begin,
          token->getType() == Token::EOF ? begin : offsets_[token->getStopIndex() + 1]};
}

Span ParsedText::span(const antlr4::ParserRuleContext* node) const {
  return {file_, span(node->start).begin, span(node->stop).end};
}

}  // namespace gtc

#include "compiler/frontend/gt/syntax.h"

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using antlr4::Token;

std::vector<std::uint32_t> character_offsets(std::string_view text, Span piece) {
  std::vector<std::uint32_t> offsets;
  for (std::uint32_t offset = piece.begin; offset <= piece.end; ++offset) {
    if (offset == piece.end || !is_continuation(text[offset])) offsets.push_back(offset);
  }
  return offsets;
}

/// A `+` after an inline message's condition could also start a choice. ANTLR would read on until
/// it knows, and so read a long sum once for each of its terms. Here the sum always takes it.
class GreedySums : public antlr4::atn::ParserATNSimulator {
 public:
  GreedySums(GtParser& owner, ParserATNSimulator& usual)
      : ParserATNSimulator(&owner, owner.getATN(), usual.decisionToDFA,
                           usual.getSharedContextCache()) {
    // No choice in the grammar depends on the rules around it, and the default would look at them
    // for each ambiguous argument.
    setPredictionMode(antlr4::atn::PredictionMode::SLL);
  }

  std::size_t adaptivePredict(antlr4::TokenStream* input, std::size_t decision,
                              antlr4::ParserRuleContext* context) override {
    constexpr std::size_t repeat = 1;
    if (context->getRuleIndex() == GtParser::RuleTerms && input->LA(1) == GtLexer::PLUS)
      return repeat;
    return ParserATNSimulator::adaptivePredict(input, decision, context);
  }
};

}  // namespace

/// Gives up on a declaration at its first error, and knows every token that could have come there.
/// ANTLR's own strategy guesses at a repair, which makes one slip into several errors.
class Syntax::AbandonOnError : public antlr4::DefaultErrorStrategy {
 public:
  explicit AbandonOnError(Mismatch& mismatch) : mismatch_(mismatch) {}

  /// Called before each optional part. The parser forgets the parts that it has passed over.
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

Syntax::Syntax(const Sources& sources, Span piece)
    : source_(sources[piece.file]),
      file_(piece.file),
      offsets_(character_offsets(source_.text(), piece)),
      input_(std::string(source_.text(piece))),
      lexer_(&input_),
      tokens_(&lexer_),
      parser_(&tokens_) {
  check_limits();
  parser_.removeErrorListeners();
  parser_.setErrorHandler(std::make_shared<AbandonOnError>(mismatch_));
  parser_.setInterpreter(std::make_unique<GreedySums>(
                             parser_, *parser_.getInterpreter<antlr4::atn::ParserATNSimulator>())
                             .release());
}

/// Lexes all the text. The parser recurses for each bracket, so the depth is checked before.
void Syntax::check_limits() {
  std::size_t depth = 0;
  for (std::size_t count = 1; !is_at_end(); ++count, tokens_.consume()) {
    const Token* token = tokens_.LT(1);
    const std::size_t type = token->getType();
    if (type == GtLexer::SEMICOLON) depth = 0;
    if ((type == GtLexer::CLOSE || type == GtLexer::CLOSE_BRACE) && depth > 0) --depth;
    if ((type == GtLexer::OPEN || type == GtLexer::OPEN_BRACE) && ++depth > max_nesting) {
      throw TooLarge(concat("brackets nest more than ", max_nesting, " deep"),
                     "move the inner part into a definition of its own", {{span(token)}});
    }
    if (count > max_tokens) {
      throw TooLarge(concat("the file has more than ", counted(max_tokens, "token")),
                     "write what recurs as a repetition or a definition", {{span(token)}});
    }
  }
  tokens_.seek(0);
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

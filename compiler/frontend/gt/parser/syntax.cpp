#include "compiler/frontend/gt/parser/syntax.h"

#include <memory>

namespace gtc::gt_frontend {
namespace {

/// Makes a sum always take a following `+`. After an inline message's condition, a `+` could also
/// start a choice. ANTLR would look ahead until it knew which, and so take quadratic time on a long
/// sum.
class GreedySums : public antlr4::atn::ParserATNSimulator {
 public:
  GreedySums(GtParser& owner, ParserATNSimulator& usual)
      : ParserATNSimulator(&owner, owner.getATN(), usual.decisionToDFA,
                           usual.getSharedContextCache()) {
    setPredictionMode(usual.getPredictionMode());
  }

  std::size_t adaptivePredict(antlr4::TokenStream* input, std::size_t decision,
                              antlr4::ParserRuleContext* context) override {
    constexpr std::size_t repeat = 1;
    if (context->getRuleIndex() == GtParser::RuleTerms && input->LA(1) == GtLexer::PLUS)
      return repeat;
    return ParserATNSimulator::adaptivePredict(input, decision, context);
  }
};

std::size_t depth_after(std::size_t before, std::size_t type) {
  if (type == GtLexer::SEMICOLON) return 0;
  if (type == GtLexer::OPEN || type == GtLexer::OPEN_BRACE || type == GtLexer::OPEN_BRACKET)
    return before + 1;
  const bool closes =
      type == GtLexer::CLOSE || type == GtLexer::CLOSE_BRACE || type == GtLexer::CLOSE_BRACKET;
  return closes && before > 0 ? before - 1 : before;
}

}  // namespace

Syntax::Syntax(const Sources& sources, Span piece) : BasicSyntax(sources, piece, depth_after) {
  auto* usual = parser().getInterpreter<antlr4::atn::ParserATNSimulator>();
  parser().setInterpreter(std::make_unique<GreedySums>(parser(), *usual).release());
}

}  // namespace gtc::gt_frontend

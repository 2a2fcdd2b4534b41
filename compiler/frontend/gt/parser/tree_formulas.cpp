// The part of TreeBuilder that builds conditions on data, and assignments.
#include <utility>

#include "compiler/frontend/gt/parser/tree_builder.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

template <class Node, class Inner>
tree::Formula TreeBuilder::chain_of(Node* node, const std::vector<Inner*>& operands) {
  if (operands.size() == 1) return formula(operands.front());
  tree::Formula::Chain made;
  for (Inner* each : operands) made.operands.push_back(formula(each));
  for (const antlr4::Token* each : node->operators)
    made.operators.push_back({syntax_.span(each), syntax_.text(each)});
  return {syntax_.span(node), std::move(made)};
}

tree::Formula TreeBuilder::formula(GtParser::FormulaContext* node) {
  return chain_of(node, node->conjunct());
}

tree::Formula TreeBuilder::formula(GtParser::ConjunctContext* node) {
  return chain_of(node, node->negation());
}

tree::Formula TreeBuilder::formula(GtParser::NegationContext* node) {
  if (node->children.size() == 1) return formula(node->comparison());
  tree::Formula::Chain made;
  made.operands.push_back(formula(node->comparison()));
  for (antlr4::tree::TerminalNode* each : node->NOT())
    made.operators.push_back({syntax_.span(each->getSymbol()), "not"});
  return {syntax_.span(node), std::move(made)};
}

tree::Formula TreeBuilder::formula(GtParser::ComparisonContext* node) {
  const std::vector<GtParser::TermsContext*> operands = node->terms();
  const auto text = [&](std::size_t i) {
    return shortened(on_one_line(syntax_.text(operands[i])), 24);
  };
  if (operands.size() > 2) {
    report(Code::syntax, "comparisons do not chain", syntax_.span(node->operators[1]),
           concat("write `", text(0), " ", syntax_.text(node->operators[0]), " ", text(1), " and ",
                  text(1), " ", syntax_.text(node->operators[1]), " ", text(2), "`"));
    return {syntax_.span(node), Literal(true)};
  }
  if (operands.size() == 2 && node->operators.front()->getType() == GtLexer::EQUALS) {
    report(Code::syntax, "`=` does not compare", syntax_.span(node->operators.front()),
           concat("write `", text(0), " == ", text(1), "`; assignments come after `do`"));
    return {syntax_.span(node), Literal(true)};
  }
  return chain_of(node, operands);
}

tree::Formula TreeBuilder::formula(GtParser::TermsContext* node) {
  return chain_of(node, node->scaled());
}

tree::Formula TreeBuilder::formula(GtParser::ScaledContext* node) {
  return chain_of(node, node->negated());
}

tree::Formula TreeBuilder::formula(GtParser::NegatedContext* node) {
  const bool is_negative = node->MINUS() != nullptr;
  const Span span = syntax_.span(node);
  if (node->operand()->INTEGER() != nullptr)
    return {span, Literal(number(node->stop, is_negative).number.value)};
  if (node->operand()->DECIMAL() != nullptr) return {span, decimal(node->getText(), span)};
  if (!is_negative) return formula(node->operand());
  tree::Formula::Chain made;
  made.operands.push_back(formula(node->operand()));
  made.operators.push_back({syntax_.span(node->start), "-"});
  return {span, std::move(made)};
}

tree::Formula TreeBuilder::formula(GtParser::OperandContext* node) {
  const Span span = syntax_.span(node);
  if (node->member() != nullptr) return {span, member(node->member())};
  if (node->FIELD() != nullptr) return {span, tree::Formula::Quoted{string(node->STRING())}};
  if (node->STRING() != nullptr) return {span, string(node->STRING())};
  if (node->quantifier == nullptr) return formula(node->formula());
  return {span,
          tree::Formula::Quantified{node->quantifier->getType() == GtLexer::ALL,
                                    std::make_unique<tree::Range>(range(node->range())),
                                    std::make_unique<tree::Formula>(formula(node->formula()))}};
}

void TreeBuilder::add_action(GtParser::WhereContext* where, GtParser::EffectsContext* effects,
                             tree::Pattern& pattern) {
  if (effects != nullptr) {
    pattern.action_span = syntax_.span(effects);
    for (GtParser::AssignmentContext* each : effects->assignment())
      pattern.assignments.push_back({member(each->member()), formula(each->formula())});
  }
  if (where == nullptr) return;
  pattern.where = formula(where->formula());
  pattern.action_span = syntax_.span(where);
  if (effects != nullptr) pattern.action_span.end = syntax_.span(effects).end;
}

/// Requires parentheses around an inline message with `where` or `do`. Without them, its condition
/// would take the `+` of a following choice as an addition.
void TreeBuilder::check_enclosed(GtParser::InlinedContext* node, Span action) {
  if (node->where() == nullptr && node->effects() == nullptr) return;
  for (antlr4::tree::ParseTree* outer = node->parent; outer != nullptr; outer = outer->parent) {
    auto* atom = dynamic_cast<GtParser::AtomContext*>(outer);
    if (atom != nullptr && (atom->OPEN() != nullptr || atom->local() != nullptr)) return;
  }
  report(Code::syntax, "an inline message takes `where` and `do` only inside parentheses", action,
         concat("write `(", shortened(on_one_line(syntax_.text(node)), 80), ")`"));
}

}  // namespace gtc::gt_frontend

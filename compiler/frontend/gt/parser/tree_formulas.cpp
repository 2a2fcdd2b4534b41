// The part of TreeBuilder that builds conditions on data, and effects.
#include <map>
#include <utility>

#include "compiler/frontend/gt/parser/tree_builder.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using Operation = tree::Operation;

bool add_operations(const tree::Formula& formula, std::vector<Operation>& operations);

bool add_operations(const tree::Formula::Chain& chain, std::vector<Operation>& operations) {
  if (!add_operations(chain.operands.front(), operations)) return false;
  for (std::size_t i = 0; i < chain.operators.size(); ++i) {
    const tree::Name& sign = chain.operators[i];
    if (sign.text.find_first_of("+-*/%") != 0) return false;
    if (chain.operands.size() == 1) {
      operations.push_back({Operation::Kind::number, sign, {-1}});
      operations.push_back({Operation::Kind::multiply, sign});
    } else if (add_operations(chain.operands[i + 1], operations)) {
      operations.push_back({static_cast<Operation::Kind>(sign.text.front()), sign});
    } else {
      return false;
    }
  }
  return true;
}

bool add_operations(const tree::Formula& formula, std::vector<Operation>& operations) {
  if (const auto* chain = std::get_if<tree::Formula::Chain>(&formula.form))
    return add_operations(*chain, operations);
  if (const auto* reference = std::get_if<tree::Formula::Reference>(&formula.form)) {
    operations.push_back({Operation::Kind::name, reference->member.name});
    return reference->subscripts.empty();
  }
  const auto* number = std::get_if<Operation>(&formula.form);
  if (number != nullptr) operations.push_back(*number);
  return number != nullptr;
}

}  // namespace

std::optional<tree::Expression> as_expression(const tree::Formula& formula) {
  tree::Expression made{formula.span};
  return add_operations(formula, made.operations) ? std::optional(std::move(made)) : std::nullopt;
}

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
  const std::vector<GtParser::MaskedContext*> operands = node->masked();
  if (GtParser::CollectionContext* collection = node->collection()) {
    return {syntax_.span(node),
            tree::Formula::Membership{node->NOT() != nullptr,
                                      std::make_unique<tree::Formula>(formula(operands.front())),
                                      std::make_unique<tree::Formula>(formula(collection))}};
  }
  if (operands.size() > 2 && !operands[1]->operators.empty()) {
    report(Code::syntax, "`&` masks the bits of an int",
           syntax_.span(operands[1]->operators.front()),
           "conditions are joined by `and`, `or` and `not`");
    return {syntax_.span(node), Literal(true)};
  }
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

tree::Formula TreeBuilder::formula(GtParser::MaskedContext* node) {
  return chain_of(node, node->terms());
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
  if (node->operand()->INTEGER() != nullptr || node->operand()->DURATION() != nullptr)
    return {span, number(node->stop, is_negative)};
  if (node->operand()->DECIMAL() != nullptr) return {span, decimal(node->getText(), span)};
  if (!is_negative) return formula(node->operand());
  tree::Formula::Chain made;
  made.operands.push_back(formula(node->operand()));
  made.operators.push_back({syntax_.span(node->start), "-"});
  return {span, std::move(made)};
}

tree::Formula TreeBuilder::formula(GtParser::OperandContext* node) {
  const Span span = syntax_.span(node);
  if (node->reference() != nullptr) return {span, reference(node->reference())};
  if (node->quoted() != nullptr)
    return {span, tree::Formula::Quoted{string(node->quoted()->STRING())}};
  if (node->STRING() != nullptr) return {span, string(node->STRING())};
  if (node->NAME() != nullptr) {
    return {span, tree::Formula::Call{{syntax_.span(node->start), syntax_.text(node->start)},
                                      formulas(node->formula())}};
  }
  if (node->OPEN() != nullptr) return tuple(node->formula(), span);
  if (node->quantifier == nullptr) return {span, tree::Formula::Empty()};
  if (node->visit() != nullptr)
    return {span, visit(node->quantifier, node->visit(), node->formula(0))};
  return {span,
          tree::Formula::Quantified{node->quantifier->getType() == GtLexer::ALL,
                                    std::make_unique<tree::Range>(range(node->range())),
                                    std::make_unique<tree::Formula>(formula(node->formula(0)))}};
}

tree::Formula TreeBuilder::formula(GtParser::CollectionContext* node) {
  if (node->reference() != nullptr) return {syntax_.span(node), reference(node->reference())};
  return {syntax_.span(node), tree::Formula::Quoted{string(node->quoted()->STRING())}};
}

std::vector<tree::Formula> TreeBuilder::formulas(
    const std::vector<GtParser::FormulaContext*>& nodes) {
  std::vector<tree::Formula> made;
  made.reserve(nodes.size());
  for (GtParser::FormulaContext* each : nodes) made.push_back(formula(each));
  return made;
}

/// A tuple of one part is that part.
tree::Formula TreeBuilder::tuple(const std::vector<GtParser::FormulaContext*>& parts, Span span) {
  if (parts.size() == 1) return formula(parts.front());
  return {span, tree::Formula::Tuple{formulas(parts)}};
}

tree::Formula::Reference TreeBuilder::reference(GtParser::ReferenceContext* node) {
  tree::Formula::Reference made{{syntax_.span(node), name(node->name())}};
  if (node->start == node->stop) return made;
  for (GtParser::SubscriptContext* each : node->subscript()) {
    const std::vector<GtParser::FormulaContext*> parts = each->formula();
    Span span = syntax_.span(parts.front());
    span.end = syntax_.span(parts.back()).end;
    made.subscripts.push_back(tuple(parts, span));
    made.member.indices.push_back(
        as_expression(made.subscripts.back())
            .value_or(tree::Expression{span, {{Operation::Kind::varying, {span}}}}));
  }
  return made;
}

tree::Formula::Visit TreeBuilder::visit(const antlr4::Token* keyword, GtParser::VisitContext* node,
                                        GtParser::FormulaContext* condition) {
  tree::Formula::Visit made{syntax_.text(keyword)};
  for (const GtParser::BinderContext* each : node->binder()) made.names.push_back(name(each));
  made.collection = std::make_unique<tree::Formula>(formula(node->collection()));
  if (condition != nullptr) made.condition = std::make_unique<tree::Formula>(formula(condition));
  return made;
}

tree::Effect TreeBuilder::effect(GtParser::EffectContext* node) {
  using Kind = tree::Effect::Kind;
  static const std::map<std::size_t, Kind> kinds{
      {GtLexer::EQUALS, Kind::assign},       {GtLexer::PLUS_EQUALS, Kind::add},
      {GtLexer::MINUS_EQUALS, Kind::remove}, {GtLexer::POP_FIRST, Kind::pop_first},
      {GtLexer::POP_LAST, Kind::pop_last},   {GtLexer::FOR, Kind::loop}};
  tree::Effect made{kinds.at(node->kind->getType()), syntax_.span(node)};
  if (made.kind != Kind::loop) {
    made.target = reference(node->reference());
    if (node->formula() != nullptr) made.value = formula(node->formula());
    return made;
  }
  made.visit = visit(node->kind, node->visit(),
                     node->where() != nullptr ? node->where()->formula() : nullptr);
  for (GtParser::EffectContext* each : node->effect()) made.body.push_back(effect(each));
  return made;
}

void TreeBuilder::add_action(GtParser::WhereContext* where, GtParser::EffectsContext* effects,
                             tree::Pattern& pattern) {
  if (effects != nullptr) {
    pattern.action_span = syntax_.span(effects);
    for (GtParser::EffectContext* each : effects->effect()) pattern.effects.push_back(effect(each));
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

// Copies ANTLR's parse trees into the syntax trees of tree.h.
#pragma once

#include <string>
#include <vector>

#include "compiler/frontend/gt/parser/syntax.h"
#include "compiler/frontend/gt/parser/tree.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// The formula as arithmetic on whole numbers, durations and plain names, if it is no more than
/// that.
std::optional<tree::Expression> as_expression(const tree::Formula& formula);

/// Builds syntax trees, and reports the errors that can be found without resolving names.
class TreeBuilder {
 public:
  TreeBuilder(const Sources& sources, const Syntax& syntax, Diagnostics& diagnostics)
      : sources_(sources), syntax_(syntax), diagnostics_(diagnostics) {}

  /// A `for` is returned with an empty body, which the caller fills.
  tree::Declaration declaration(GtParser::DeclarationContext* node);
  tree::Constant constant(GtParser::SettingContext* node);
  tree::Formula formula(GtParser::FormulaContext* node);

 private:
  void report(Code code, std::string message, Span span, std::string help);
  std::string description(Span declaration) const;
  tree::Definition definition(GtParser::DefinitionContext* node);
  tree::Assertion assertion(GtParser::AssertionContext* node);
  tree::Trace trace(GtParser::AssertionContext* node);
  tree::Event event(GtParser::EventContext* node);
  tree::Key key(GtParser::KeyContext* node);
  tree::Variable variable(GtParser::VariableContext* node);
  tree::Timer timer(GtParser::TermsContext* duration, GtParser::EitherContext* starts);
  tree::Parameter parameter(GtParser::ParameterContext* node);

  tree::Name name(const antlr4::ParserRuleContext* node) const;
  tree::Word word(GtParser::WordContext* node);
  tree::Word string(antlr4::tree::TerminalNode* node);
  std::string unescaped(std::string_view text, Span string);
  tree::Member member(GtParser::MemberContext* node);
  template <class List>
  std::vector<tree::Member> members(List* node);
  tree::Role role(GtParser::RoleContext* node);

  tree::Expression expression(GtParser::SumContext* node);
  void add_sum(GtParser::SumContext* node, tree::Expression& expression);
  void add_factor(GtParser::FactorContext* node, tree::Expression& expression);
  tree::Operation number(const antlr4::Token* token, bool is_negative);
  tree::Range range(GtParser::RangeContext* node);

  template <class Node, class Route>
  tree::Pattern pattern(Node* node, Route* route);
  tree::Field field(GtParser::FieldContext* node);
  tree::Value value(GtParser::LiteralContext* node);
  FieldType field_type(GtParser::NameContext* node);
  tree::ValueType value_type(GtParser::NameContext* node, GtParser::ElementsContext* elements);
  tree::Condition condition(GtParser::DisjunctionContext* node);
  tree::Condition awaited(GtParser::AwaitedContext* node);

  template <class Node, class Inner>
  tree::Formula chain_of(Node* node, const std::vector<Inner*>& operands);
  tree::Formula formula(GtParser::ConjunctContext* node);
  tree::Formula formula(GtParser::NegationContext* node);
  tree::Formula formula(GtParser::ComparisonContext* node);
  tree::Formula formula(GtParser::MaskedContext* node);
  tree::Formula formula(GtParser::TermsContext* node);
  tree::Formula formula(GtParser::ScaledContext* node);
  tree::Formula formula(GtParser::NegatedContext* node);
  tree::Formula formula(GtParser::OperandContext* node);
  tree::Formula formula(GtParser::CollectionContext* node);
  std::vector<tree::Formula> formulas(const std::vector<GtParser::FormulaContext*>& nodes);
  tree::Formula tuple(const std::vector<GtParser::FormulaContext*>& parts, Span span);
  tree::Formula::Reference reference(GtParser::ReferenceContext* node);
  tree::Formula::Visit visit(const antlr4::Token* keyword, GtParser::VisitContext* node,
                             GtParser::FormulaContext* condition);
  tree::Effect effect(GtParser::EffectContext* node);
  Literal decimal(const std::string& text, Span span);
  void add_action(GtParser::WhereContext* where, GtParser::EffectsContext* effects,
                  tree::Pattern& pattern);
  void check_enclosed(GtParser::InlinedContext* node, Span action);

  tree::Type type(GtParser::TypeContext* node);
  tree::Type chain(GtParser::ChainContext* node);
  tree::Type repeated(GtParser::RepeatedContext* node);
  tree::Type atom(GtParser::AtomContext* node);
  tree::Argument argument(GtParser::ArgumentContext* node);
  void check_one_operator(GtParser::TypeContext* node);
  void check_postfix_plus(GtParser::TypeContext* node);

  const Sources& sources_;
  const Syntax& syntax_;
  Diagnostics& diagnostics_;
};

}  // namespace gtc::gt_frontend

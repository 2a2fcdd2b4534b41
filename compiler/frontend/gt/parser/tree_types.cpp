// The part of TreeBuilder that builds types.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/frontend/gt/parser/tree_builder.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

Term::Kind combination_of(const antlr4::Token* token) {
  switch (token->getType()) {
    case GtLexer::BAR:
    case GtLexer::FORK:
      return Term::Kind::fork;
    case GtLexer::CATCH:
      return Term::Kind::catching;
    case GtLexer::SEQUENCE:
      return Term::Kind::sequence;
    default:
      return Term::Kind::choice;
  }
}

/// The name, if the type is only a name and not a call. Otherwise null.
const tree::Member* plain_name(const tree::Type& type) {
  const auto* reference = std::get_if<tree::Type::Reference>(&type.form);
  return reference != nullptr && reference->arguments.empty() ? &reference->name : nullptr;
}

/// A choice of names such as `N + M` can also be read as a sum. This appends that reading to `sum`,
/// and returns false for any other type.
bool add_as_sum(const tree::Type& type, tree::Expression& sum) {
  if (const tree::Member* name = plain_name(type)) {
    sum.operations.push_back({tree::Operation::Kind::name, name->name});
    return name->indices.empty();
  }
  const auto* choice = std::get_if<tree::Type::Combination>(&type.form);
  if (choice == nullptr || choice->kind != Term::Kind::choice || choice->range) return false;
  return llvm::all_of(choice->operands, [&](const tree::Type& operand) {
    const bool is_sum = add_as_sum(operand, sum);
    if (&operand != choice->operands.data())
      sum.operations.push_back({tree::Operation::Kind::add, {type.span, "+"}});
    return is_sum;
  });
}

}  // namespace

tree::Type TreeBuilder::type(GtParser::TypeContext* node) {
  if (node->operators.empty()) return chain(node->chain(0));
  check_one_operator(node);
  check_postfix_plus(node);
  tree::Type::Combination made{combination_of(node->operators.front())};
  for (GtParser::ChainContext* each : node->chain()) made.operands.push_back(chain(each));
  return {syntax_.span(node), std::move(made)};
}

tree::Type TreeBuilder::chain(GtParser::ChainContext* node) {
  const std::vector<GtParser::RepeatedContext*> steps = node->repeated();
  if (steps.size() == 1) return repeated(steps.front());
  tree::Type::Combination made{Term::Kind::sequence};
  made.operands.reserve(steps.size());
  for (GtParser::RepeatedContext* each : steps) made.operands.push_back(repeated(each));
  return {syntax_.span(node), std::move(made)};
}

tree::Type TreeBuilder::repeated(GtParser::RepeatedContext* node) {
  if (node->children.size() == 1) return atom(node->atom());
  tree::Type::Repetition made{std::make_unique<tree::Type>(atom(node->atom()))};
  for (GtParser::PostfixContext* each : node->postfix()) {
    tree::Postfix& postfix = made.postfixes.emplace_back(tree::Postfix{
        syntax_.span(each), each->STAR() != nullptr ? Term::Kind::star : Term::Kind::option});
    if (each->least != nullptr) postfix.least = expression(each->least);
    if (each->most != nullptr) postfix.most = expression(each->most);
    postfix.is_endless = each->COMMA() != nullptr && each->most == nullptr;
  }
  return {syntax_.span(node), std::move(made)};
}

tree::Type TreeBuilder::atom(GtParser::AtomContext* node) {
  const Span span = syntax_.span(node);
  if (GtParser::MemberContext* named = node->member()) {
    tree::Type::Reference made{member(named), {}};
    for (GtParser::ArgumentContext* each : node->argument())
      made.arguments.push_back(argument(each));
    return {span, std::move(made)};
  }
  if (node->inlined() != nullptr) {
    auto made = std::make_unique<tree::Pattern>(pattern(node->inlined(), node->inlined()->route()));
    check_enclosed(node->inlined(), made->action_span);
    return {span, std::move(made)};
  }
  if (node->formula() != nullptr)
    return {span, std::make_unique<tree::Formula>(formula(node->formula()))};
  if (GtParser::LocalContext* local = node->local()) {
    const tree::Name own = name(local->own);
    tree::Variable variable{
        {own.span, own}, value_type(local->kind, nullptr), formula(local->formula())};
    return {span, tree::Type::Local{std::make_unique<tree::Variable>(std::move(variable)),
                                    std::make_unique<tree::Type>(type(local->type()))}};
  }
  if (node->EACH() != nullptr) {
    tree::Type::Each made{{}, std::make_unique<tree::Type>(type(node->type()))};
    for (const GtParser::NameContext* each : node->name()) made.keys.push_back(name(each));
    return {span, std::move(made)};
  }
  if (node->END() != nullptr) return {span, tree::Type::Combination{Term::Kind::sequence}};
  if (node->quantifier == nullptr) return type(node->type());
  tree::Type::Combination made{combination_of(node->quantifier)};
  made.range = std::make_unique<tree::Range>(range(node->range()));
  made.operands.push_back(type(node->type()));
  return {span, std::move(made)};
}

tree::Argument TreeBuilder::argument(GtParser::ArgumentContext* node) {
  tree::Argument made{syntax_.span(node)};
  if (node->sum() != nullptr) made.number = expression(node->sum());
  if (node->role() != nullptr) made.role = role(node->role());
  if (node->type() == nullptr) return made;

  made.type = type(node->type());
  if (tree::Expression sum{made.span}; add_as_sum(*made.type, sum)) made.number = std::move(sum);
  const tree::Member* name = plain_name(*made.type);
  if (name != nullptr) made.variable = *name;
  if (name != nullptr && name->indices.size() <= 1) made.role = as_role(*name);
  return made;
}

void TreeBuilder::check_one_operator(GtParser::TypeContext* node) {
  const std::vector<antlr4::Token*>& operators = node->operators;
  const auto change =
      std::ranges::adjacent_find(operators, std::not_equal_to{}, &antlr4::Token::getType);
  if (change == operators.end()) return;

  const std::vector<GtParser::ChainContext*> operands = node->chain();
  const auto at = static_cast<std::size_t>(change - operators.begin());
  const auto operand = [&](std::size_t i) {
    return shortened(on_one_line(syntax_.text(operands[at + i])), 24);
  };
  const std::string first = concat(" ", syntax_.text(change[0]), " ");
  const std::string second = concat(" ", syntax_.text(change[1]), " ");
  diagnostics_.report(
      Code::syntax,
      concat(ticked(syntax_.text(change[0])), " and ", ticked(syntax_.text(change[1])),
             " do not mix without parentheses"),
      {{syntax_.span(change[1])}, {syntax_.span(change[0])}},
      concat("write `(", operand(0), first, operand(1), ")", second, operand(2), "` or `",
             operand(0), first, "(", operand(1), second, operand(2), ")`"));
}

/// Warns of `a+ b`, which is spaced as in a regular expression, where `+` would mean repetition.
void TreeBuilder::check_postfix_plus(GtParser::TypeContext* node) {
  const std::vector<GtParser::ChainContext*> operands = node->chain();
  for (std::size_t i = 0; i < node->operators.size(); ++i) {
    const Span plus = syntax_.span(node->operators[i]);
    if (node->operators[i]->getType() != GtLexer::PLUS ||
        syntax_.span(operands[i]).end != plus.begin ||
        syntax_.span(operands[i + 1]).begin == plus.end) {
      continue;
    }
    diagnostics_.report(Code::postfix_plus, "this `+` is a choice, not a repetition", {{plus}},
                        "for one or more of `A`, write `A{1,}`; for a choice, put a space "
                        "before the `+`");
  }
}

}  // namespace gtc::gt_frontend

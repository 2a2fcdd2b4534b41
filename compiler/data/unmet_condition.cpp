#include "compiler/data/unmet_condition.h"

#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc {

std::string UnmetCondition::describe() const {
  if (is_out_of_range)
    return concat("takes ", text, " out of range", values.empty() ? "" : ", with ", values);
  return concat("needs ", text, values.empty() ? "" : ", but ", values);
}

std::optional<UnmetCondition> find_unmet_condition(const Protocol& protocol, ActionId action,
                                                   const Valuation& variables,
                                                   llvm::ArrayRef<gt::Value> parts) {
  constexpr std::size_t longest = 160;
  const Expressions& expressions = protocol.expressions;
  Evaluator evaluator(expressions, variables, parts);
  const auto unmet = [&](ExprId culprit) {
    return UnmetCondition{culprit, evaluator.overflowed(),
                          concat("`", shortened(to_text(protocol, culprit), longest), "`"),
                          describe_values(protocol, expressions.leaves(culprit), variables, parts)};
  };
  llvm::SmallVector<ExprId> conjuncts = expressions.conjuncts(expressions[action].guard);
  conjuncts.append(expressions.conjuncts(expressions[action].where));
  for (const ExprId conjunct : conjuncts) {
    if (expressions[conjunct].reads_event && parts.empty()) return std::nullopt;
    if (!evaluator.holds(conjunct) || evaluator.overflowed()) return unmet(conjunct);
  }
  for (const Assignment& each : expressions[action].assignments) {
    if (expressions[each.value].reads_event && parts.empty()) return std::nullopt;
    evaluator.value(each.value);
    if (evaluator.overflowed()) return unmet(each.value);
  }
  return std::nullopt;
}

}  // namespace gtc

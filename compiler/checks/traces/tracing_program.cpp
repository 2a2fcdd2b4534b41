#include "compiler/checks/traces/tracing_program.h"

#include <utility>

namespace gtc {

using gt::detail::ActionResult;

TracingProgram::Values TracingProgram::start(const gtc::Values& variables) const {
  Values made{variables, {}};
  if (path_ == nullptr) return made;
  for (const VariableId id : protocol_.variables.ids()) {
    const ExprId first = protocol_.variables[id].initial.value_or(protocol_.expression_of(id));
    made.shadows.push_back(protocol_.expressions.leaves(first).empty() ? ExprId::no : first);
  }
  return made;
}

TracingProgram::Values TracingProgram::read(gt::detail::WordReader words) const {
  std::vector<ExprId> shadows(path_ != nullptr ? protocol_.variables.size() : 0);
  for (ExprId& shadow : shadows) {
    std::int64_t number = 0;
    words(number);
    shadow = id_at<ExprId>(static_cast<std::size_t>(number));
  }
  return {plain_.read(words), std::move(shadows)};
}

void TracingProgram::write(const Values& values, gt::detail::WordWriter words) const {
  for (const ExprId shadow : values.shadows) words(std::int64_t{index(shadow)});
  plain_.write(values, words);
}

bool TracingProgram::has_shadow(const Expr& leaf, const Values& values) {
  return leaf.op == Op::variable && values.shadows[leaf.number] != ExprId::no;
}

ExprId TracingProgram::actual(ExprId id, const Values& values) const {
  Expressions& expressions = protocol_.expressions;
  Evaluator evaluator(expressions, static_cast<const Valuation&>(values), parts_);
  const gt::Value value = evaluator.value(id);
  const FieldType type = expressions[id].type;
  return expressions.literal(evaluator.overflowed() ? zero_of(type) : to_literal(value, type));
}

/// Narrows the path to the actual value of each variable that the expression reads.
void TracingProgram::fix_shadows(ExprId id, const Values& values) const {
  Expressions& expressions = protocol_.expressions;
  for (const ExprId leaf : expressions.leaves(id)) {
    if (has_shadow(expressions[leaf], values))
      path_->insert(expressions.make(
          Op::equal, {values.shadows[expressions[leaf].number], actual(leaf, values)}));
  }
}

ExprId TracingProgram::over_inputs(ExprId id, const Values& values) const {
  Expressions& expressions = protocol_.expressions;
  const Expr& node = expressions[id];
  if (has_shadow(node, values)) return values.shadows[node.number];
  if (node.op == Op::is_next || node.op == Op::is_unlocked)
    return over_inputs(node.operands.front(), values);
  if (node.op >= Op::collection || node.operands.empty()) {
    fix_shadows(id, values);
    return actual(id, values);
  }
  llvm::SmallVector<ExprId, 2> operands;
  for (const ExprId operand : node.operands) operands.push_back(over_inputs(operand, values));
  return expressions.remake(node, operands);
}

ActionResult TracingProgram::act(std::uint32_t action, Values& values) const {
  Valuation& plain_values = values;
  if (path_ == nullptr) return plain_.act(action, plain_values);
  Expressions& expressions = protocol_.expressions;
  const Action& own = expressions[id_at<ActionId>(action)];
  const ExprId condition =
      parts_.empty() ? own.guard : expressions.condition(id_at<ActionId>(action));
  const bool holds = actual(condition, values) == ExprId::yes;
  const ExprId test = over_inputs(condition, values);
  path_->insert(holds ? test : expressions.negation(test));

  std::vector<ExprId> shadows = values.shadows;
  if (holds) {
    for (const auto [variable, value] : own.assignments) {
      if (parts_.empty() && expressions[value].reads_event) continue;
      const ExprId shadow = over_inputs(value, values);
      shadows[index(variable)] = expressions.leaves(shadow).empty() ? ExprId::no : shadow;
    }
    for (const Update& update : own.updates) {
      fix_shadows(update.condition, values);
      for (const ExprId value : update.values) fix_shadows(value, values);
    }
  }
  const ActionResult result = plain_.act(action, plain_values);
  if (result == ActionResult::done) values.shadows = std::move(shadows);
  return result;
}

}  // namespace gtc

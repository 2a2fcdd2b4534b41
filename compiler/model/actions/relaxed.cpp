#include "compiler/model/actions/relaxed.h"

namespace gtc {

ExprId with_tests_replaced(Expressions& expressions, ExprId condition,
                           llvm::function_ref<ExprId(ExprId)> replacement) {
  const Expr& whole = expressions[condition];
  if (whole.op != Op::all && whole.op != Op::any) return replacement(condition);
  llvm::SmallVector<ExprId, 2> operands = whole.operands;
  for (ExprId& operand : operands) operand = with_tests_replaced(expressions, operand, replacement);
  return expressions.make(whole.op, operands);
}

ActionId relaxed(Expressions& expressions, ActionId action, Relaxation relaxation) {
  const auto weakened = [&](ExprId test) {
    const Op op = expressions[test].op;
    const bool is_real =
        op == Op::is_next || (op == Op::is_unlocked && relaxation == Relaxation::unlocked);
    return is_real ? test : ExprId::yes;
  };
  const Action& whole = expressions[action];
  return expressions.action(
      expressions.all({with_tests_replaced(expressions, whole.guard, weakened),
                       with_tests_replaced(expressions, whole.where, weakened)}),
      whole.assignments);
}

ExprId without_event(Expressions& expressions, ExprId where) {
  return with_tests_replaced(expressions, where, [&](ExprId test) {
    return expressions[test].op == Op::is_next ? expressions[test].operands.back() : ExprId::yes;
  });
}

}  // namespace gtc

#include "compiler/keys/conditions.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>
#include "compiler/model/actions/relaxed.h"

namespace gtc {
namespace {

bool is_one_of(const Expr& leaf, llvm::ArrayRef<VariableId> variables) {
  return leaf.op == Op::variable && llvm::is_contained(variables, id_at<VariableId>(leaf.number));
}

ExprId first_operand(const Expr& marked) { return marked.operands.front(); }

/// Every operation that the lowering applies to its maps gives zero on an empty one.
ExprId with_empty_maps(Expressions& expressions, ExprId value, llvm::ArrayRef<CollectionId> maps) {
  const Expr& node = expressions[value];
  if (node.operands.empty()) return value;
  if (expressions[node.operands.front()].op == Op::collection &&
      llvm::is_contained(maps, expressions.collection_id(node.operands.front())))
    return expressions.literal(zero_of(node.type));
  llvm::SmallVector<ExprId, 2> operands = node.operands;
  for (ExprId& operand : operands) operand = with_empty_maps(expressions, operand, maps);
  return operands == node.operands ? value : expressions.remake(node, operands);
}

}  // namespace

ExprId map_tests(Expressions& expressions, ExprId condition,
                 llvm::function_ref<ExprId(const Expr&)> marked,
                 llvm::function_ref<ExprId(ExprId)> other) {
  return with_tests_replaced(expressions, condition, [&](ExprId test) {
    const Expr& node = expressions[test];
    if (node.op == Op::literal) return test;
    return node.op == Op::is_next ? marked(node) : other(test);
  });
}

ExprId beside_mark(Expressions& expressions, ExprId test, ExprId rest) {
  return rest == ExprId::no ? expressions.negation(test) : rest;
}

ExprId unmarked(Expressions& expressions, ExprId condition) {
  return map_tests(expressions, condition, first_operand, [](ExprId test) { return test; });
}

ExprId structural_part(Expressions& expressions, ExprId condition) {
  return map_tests(expressions, condition, first_operand,
                   [](ExprId /*test*/) { return ExprId::yes; });
}

ExprId own_part(Expressions& expressions, ExprId condition, llvm::ArrayRef<VariableId> own) {
  bool may_have_overflowed = false;
  return map_tests(expressions, condition, first_operand, [&](ExprId test) {
    const bool is_shared =
        expressions.has_leaf(test, [&](const Expr& leaf) { return !is_one_of(leaf, own); });
    // An overflow fails the whole condition, so no later test can make it sure.
    may_have_overflowed |= can_overflow(expressions, test);
    return is_shared || may_have_overflowed ? ExprId::no : test;
  });
}

bool can_overflow(const Expressions& expressions, ExprId value) {
  const Expr& node = expressions[value];
  return (node.op >= Op::add && node.op <= Op::divide) ||
         llvm::any_of(node.operands,
                      [&](ExprId operand) { return can_overflow(expressions, operand); });
}

ExprId is_in_range(Expressions& expressions, ExprId value) {
  const ExprId is_zero =
      expressions.make(Op::equal, {value, expressions.literal(zero_of(expressions[value].type))});
  return expressions.any({is_zero, expressions.negation(is_zero)});
}

ExprId with_zeros(Expressions& expressions, ExprId value, llvm::ArrayRef<VariableId> variables) {
  return expressions.substitute(value, [&](ExprId leaf) {
    const Expr& read = expressions[leaf];
    return is_one_of(read, variables) ? expressions.literal(zero_of(read.type)) : leaf;
  });
}

ActionId with_nothing_in(Expressions& expressions, ActionId id, llvm::ArrayRef<CollectionId> maps,
                         llvm::ArrayRef<VariableId> variables) {
  const auto rewritten = [&](ExprId value) {
    return with_zeros(expressions, with_empty_maps(expressions, value, maps), variables);
  };
  Action action = expressions[id];
  for (Assignment& assignment : action.assignments) assignment.value = rewritten(assignment.value);
  for (Update& update : action.updates) {
    update.condition = rewritten(update.condition);
    for (ExprId& value : update.values) value = rewritten(value);
  }
  return expressions.action(rewritten(expressions.condition(id)), std::move(action.assignments),
                            std::move(action.updates));
}

}  // namespace gtc

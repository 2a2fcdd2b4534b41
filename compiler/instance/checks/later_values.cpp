#include "compiler/instance/checks/later_values.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/support/text.h"

namespace gtc {

bool LaterValues::can_change(VariableId variable, CopyId copy) const {
  const Copies& copies = instance_.copies();
  const Expressions& expressions = instance_.expressions();
  for (const CollectionId id : expressions.collections()) {
    if (instance_.slots().size_of(id) == copies.protocol.expression_of(variable)) return true;
  }
  const auto let = copies.lets.find(variable);
  if (let == copies.lets.end()) return instance_.facts().changing.contains(variable);
  return !copies.lies_within(let->second.second, copy) &&
         instance_.facts().changing.contains(let->second.first);
}

/// What is known of a later value of the variable, given its present one.
ExprId LaterValues::relation(VariableId variable, ExprId later) {
  const auto changes = instance_.facts().changing.find(variable);
  if (changes == instance_.facts().changing.end()) return ExprId::yes;
  Expressions& expressions = instance_.expressions();
  const ExprId present = instance_.protocol().expression_of(variable);
  const auto value_after = [&](ActionId action) {
    return expressions.after(expressions[action].assignments, present);
  };
  if (llvm::all_of(changes->second, [&](ActionId action) {
        return expressions[value_after(action)].op == Op::literal;
      })) {
    llvm::SmallVector<ExprId> ways{expressions.make(Op::equal, {later, present})};
    for (const ActionId action : changes->second)
      ways.push_back(expressions.make(Op::equal, {later, value_after(action)}));
    return expressions.any(ways);
  }
  const FieldType type = expressions[present].type;
  if (!is_numeric(type)) return ExprId::yes;
  for (const Op direction : {Op::at_least, Op::at_most}) {
    const auto turns_back = [&](ActionId action) {
      const ExprId keeps_on = expressions.make(direction, {value_after(action), present});
      return instance_.conditions().solver.is_satisfiable(instance_.approximate(
          expressions.all({expressions.condition(action), expressions.negation(keeps_on)})));
    };
    if (llvm::none_of(changes->second, turns_back))
      return expressions.make(direction, {later, present});
  }
  return ExprId::yes;
}

ExprId LaterValues::may_come_to_hold(ExprId condition, CopyId copy) {
  if (const auto known = answers_.find({condition, copy}); known != answers_.end())
    return known->second;
  Expressions& expressions = instance_.expressions();
  llvm::SmallVector<ExprId> conjuncts;
  const ExprId then = expressions.substitute(instance_.approximate(condition), [&](ExprId leaf) {
    const auto variable = id_at<VariableId>(expressions[leaf].number);
    if (expressions[leaf].op != Op::variable || !can_change(variable, copy)) return leaf;
    const ExprId later =
        hidden_part(expressions, concat("later ", index(variable)), expressions[leaf].type);
    conjuncts.push_back(relation(variable, later));
    return later;
  });
  conjuncts.push_back(then);
  return answers_[{condition, copy}] =
             instance_.conditions().for_some_event(expressions.all(conjuncts));
}

}  // namespace gtc

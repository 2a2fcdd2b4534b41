#include "compiler/frontend/gt/data/definedness.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace gtc::gt_frontend {

ExprId denial(Expressions& expressions, ExprId condition) {
  const Expr& whole = expressions[condition];
  if (whole.op != Op::all && whole.op != Op::any) return expressions.negation(condition);
  llvm::SmallVector<ExprId> operands;
  for (const ExprId operand : whole.operands) operands.push_back(denial(expressions, operand));
  return whole.op == Op::all ? expressions.any(operands) : expressions.all(operands);
}

ExprId Definedness::Region::take() {
  const ExprId tests =
      owner_.expressions_.all(llvm::ArrayRef(owner_.required_).drop_front(required_));
  owner_.required_.resize(required_);
  return tests;
}

bool Definedness::is_known(ExprId test) {
  return llvm::is_contained(known_, std::pair(test, true)) ||
         llvm::is_contained(known_, std::pair(expressions_.negation(test), false));
}

void Definedness::require(ExprId test) {
  for (const ExprId conjunct : expressions_.conjuncts(test)) {
    if (is_known(conjunct)) continue;
    required_.push_back(conjunct);
    assume(conjunct, true);
  }
}

void Definedness::require_nonempty(ExprId list) {
  const auto compared = [&](Op op, std::int64_t bound) {
    return expressions_.make(op,
                             {expressions_.make(Op::size, {list}), expressions_.literal(bound)});
  };
  if (!is_known(compared(Op::unequal, 0)) && !is_known(compared(Op::at_least, 1)))
    require(compared(Op::greater, 0));
}

void Definedness::require_of_all(BinderId binder, ExprId collection, ExprId test) {
  require(expressions_.negation(
      expressions_.quantified(Op::exists, binder, collection, denial(expressions_, test))));
}

void Definedness::assume(ExprId condition, bool value) {
  const Expr& whole = expressions_[condition];
  if (whole.op == Op::negation) {
    assume(whole.operands.front(), !value);
  } else if (whole.op == (value ? Op::all : Op::any)) {
    for (const ExprId operand : whole.operands) assume(operand, value);
  } else {
    known_.emplace_back(condition, value);
  }
}

ExprId Definedness::junction(Op op, llvm::ArrayRef<Partial> operands) {
  ExprId rest = ExprId::yes;
  for (const auto [value, defined] : llvm::reverse(operands)) {
    if (rest != ExprId::yes)
      rest = expressions_.any({op == Op::all ? denial(expressions_, value) : value, rest});
    rest = expressions_.all({defined, rest});
  }
  require(rest);
  llvm::SmallVector<ExprId> values;
  for (const Partial& operand : operands) values.push_back(operand.value);
  return expressions_.make(op, values);
}

ExprId Definedness::holding_junction(Op op, llvm::ArrayRef<Partial> operands) {
  llvm::SmallVector<ExprId> backwards;
  const auto joined = [&] {
    return expressions_.make(op, llvm::to_vector(llvm::reverse(backwards)));
  };
  for (const auto [value, defined] : llvm::reverse(operands)) {
    backwards.push_back(value);
    if (defined != ExprId::yes) backwards = {expressions_.all({defined, joined()})};
  }
  return joined();
}

}  // namespace gtc::gt_frontend

#include "compiler/roles/facts.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/data/propagation.h"
#include "compiler/support/text.h"

namespace gtc {

Facts::Facts(const Dfa& spec, const Budget& budget)
    : protocol_(spec.protocol()),
      count_(protocol_.variables.size()),
      alphabet_(spec.alphabet()),
      conditions_(protocol_, alphabet_, spec.labels(), budget) {
  for (const Variable& each : spec.protocol().variables)
    protocol_.variables.add({each.name, each.span, each.type});
}

bool Facts::has_true_value(ExprId id) const {
  return protocol_.expressions.has_leaf(id, [&](const Expr& leaf) { return is_true_value(leaf); });
}

ExprId Facts::in_truth(ExprId id) {
  return expressions().substitute(id, [&](ExprId leaf) {
    const Expr& node = expressions()[leaf];
    return node.op == Op::variable ? true_value(id_at<VariableId>(node.number)) : leaf;
  });
}

ExprId Facts::is_known(VariableId id) {
  return expressions().make(Op::equal, {true_value(id), own(id)});
}

VariableId Facts::keeper_of(SymbolId symbol, ExprId part) {
  const auto [entry, is_new] = keepers_.try_emplace({symbol, part});
  if (!is_new) return entry->second;
  const EventPart read = expressions()[id_at<PartId>(expressions()[part].number)];
  const char* agent = read.kind == EventPart::Kind::sender ? "sender" : "receiver";
  const Symbol& of = alphabet_.symbols[symbol];
  return entry->second = protocol_.variables.add(
             {concat(read.name.empty() ? agent : read.name, "_of_", of.name),
              protocol_.messages[of.messages.front()].span, read.type,
              expressions().literal(zero_of(read.type))});
}

/// Solves `side == other_side` by moving the terms of sums. Floats would round.
std::optional<ExprId> Facts::solved_for(ExprId leaf, ExprId side, ExprId other_side) {
  if (side == leaf) return other_side;
  const Expr& sum = expressions()[side];
  if ((sum.op != Op::add && sum.op != Op::subtract) || sum.type != FieldType::integer)
    return std::nullopt;
  const ExprId first = sum.operands[0];
  const ExprId second = sum.operands[1];
  if (expressions().leaves(first).contains(leaf))
    return solved_for(
        leaf, first,
        expressions().make(sum.op == Op::add ? Op::subtract : Op::add, {other_side, second}));
  return solved_for(leaf, second,
                    sum.op == Op::add ? expressions().make(Op::subtract, {other_side, first})
                                      : expressions().make(Op::subtract, {first, other_side}));
}

std::optional<ExprId> Facts::definition(ExprId formula, ExprId leaf, IsHidden is_hidden) {
  for (const ExprId conjunct : expressions().conjuncts(formula)) {
    const Expr& node = expressions()[conjunct];
    if (conjunct == leaf) return ExprId::yes;
    if (node.op == Op::negation && node.operands.front() == leaf) return ExprId::no;
    for (std::size_t side = 0; side < 2 && node.op == Op::equal; ++side) {
      if (!expressions().leaves(node.operands[side]).contains(leaf)) continue;
      const std::optional<ExprId> term =
          solved_for(leaf, node.operands[side], node.operands[1 - side]);
      if (term && !expressions().leaves(*term).contains(leaf) &&
          !expressions().has_leaf(*term, is_hidden))
        return term;
    }
  }
  return std::nullopt;
}

ExprId Facts::replaced(ExprId formula, ExprId leaf, ExprId term) {
  llvm::SmallVector<ExprId> kept;
  for (const ExprId conjunct : expressions().conjuncts(formula)) {
    // What the equation itself becomes always holds, but may not look so.
    const auto is_hidden = [](const Expr& /*leaf*/) { return false; };
    if (definition(conjunct, leaf, is_hidden) != term)
      kept.push_back(expressions().substitute(
          conjunct, [&](ExprId each) { return each == leaf ? term : each; }));
  }
  return expressions().all(kept);
}

ExprId Facts::hide(ExprId formula, IsHidden is_hidden) {
  for (const ExprId leaf : expressions().leaves(formula)) {
    if (!is_hidden(expressions()[leaf])) continue;
    if (const std::optional<ExprId> term =
            definition(formula, leaf, [](const Expr& /*leaf*/) { return false; }))
      formula = replaced(formula, leaf, *term);
  }
  return eliminate_or_drop(conditions_, formula, is_hidden, is_exact);
}

ExprId Facts::without_truth(ExprId formula) {
  return hide(formula, [&](const Expr& leaf) { return is_true_value(leaf); });
}

ExprId Facts::either(ExprId first, ExprId second) {
  if (first == ExprId::no || solver().entails(first, second)) return second;
  if (solver().entails(second, first)) return first;
  std::array rests{expressions().conjuncts(first), expressions().conjuncts(second)};
  llvm::SmallVector<ExprId> shared = rests[0];
  llvm::erase_if(shared, [&](ExprId each) { return !llvm::is_contained(rests[1], each); });
  for (auto& rest : rests)
    llvm::erase_if(rest, [&](ExprId each) { return llvm::is_contained(shared, each); });
  shared.push_back(solver().simplify(
      expressions().any({expressions().all(rests[0]), expressions().all(rests[1])})));
  return expressions().all(shared);
}

ExprId Facts::common(ExprId model, llvm::ArrayRef<ExprId> cases) {
  is_exact = false;
  const ExprId any_case = expressions().any(cases);
  llvm::SmallVector<ExprId> kept;
  for (const ExprId conjunct : expressions().conjuncts(model)) {
    const Expr& node = expressions()[conjunct];
    llvm::SmallVector<ExprId, 3> weaker{conjunct};
    if (node.op == Op::equal && is_numeric(expressions()[node.operands.front()].type))
      weaker.append({expressions().make(Op::at_least, node.operands),
                     expressions().make(Op::at_most, node.operands)});
    const auto* found =
        llvm::find_if(weaker, [&](ExprId each) { return solver().entails(any_case, each); });
    if (found != weaker.end()) kept.push_back(*found);
  }
  return expressions().all(kept);
}

}  // namespace gtc

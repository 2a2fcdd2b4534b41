#include "compiler/dfa/expression_copier.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/model/evaluate.h"

namespace gtc {

BinderId ExpressionCopier::depth_of(BinderId binder) const {
  const auto innermost = llvm::find(llvm::reverse(binders_), binder);
  return id_at<BinderId>(static_cast<std::size_t>(binders_.rend() - innermost));
}

ExprId ExpressionCopier::copy(ExprId id, std::optional<SymbolId> symbol) {
  const Expr& node = from_[id];
  switch (node.op) {
    case Op::literal:
      return to_.literal(node.literal);
    case Op::variable:
    case Op::collection:
      return leaf_(node);
    case Op::part: {
      const EventPart& part = from_[id_at<PartId>(node.number)];
      if (!symbol || part.kind != EventPart::Kind::symbol) return to_.part(part);
      return to_.literal(std::int64_t{index(*symbol)});
    }
    case Op::element:
      return to_.element(depth_of(id_at<BinderId>(node.number)), node.column, node.type);
    case Op::is_next:
    case Op::is_unlocked:
      return copy(node.operands.front(), symbol);
    default:
      break;
  }
  if (node.operands.empty()) return to_.clock(node.op);
  const bool binds = node.op == Op::exists || node.op == Op::count;
  if (binds) binders_.push_back(id_at<BinderId>(node.number));
  llvm::SmallVector<ExprId> operands;
  for (const ExprId operand : node.operands) operands.push_back(copy(operand, symbol));
  if (binds) {
    const BinderId binder = depth_of(binders_.back());
    binders_.pop_back();
    return to_.quantified(node.op, binder, operands[0], operands[1]);
  }
  if (node.op != Op::lookup) return to_.remake(node, operands);
  const auto* position = std::get_if<std::int64_t>(&to_[operands[0]].literal);
  return position != nullptr ? to_.literal(item_or_zero(from_.table_of(node), *position))
                             : to_.lookup(from_.table_of(node), operands[0]);
}

Assignments ExpressionCopier::copy(const Assignments& assignments, std::optional<SymbolId> symbol) {
  Assignments copied;
  for (const auto [variable, value] : assignments) {
    const ExprId target = leaf_({Op::variable, from_[value].type, index(variable)});
    copied.push_back({id_at<VariableId>(to_[target].number), copy(value, symbol)});
  }
  std::ranges::sort(copied);
  return copied;
}

Updates ExpressionCopier::copy(llvm::ArrayRef<Update> updates, SymbolId symbol) {
  Updates copied;
  for (std::size_t i = 0; i < updates.size(); i += 1 + updates[i].body_size) {
    Update made = updates[i];
    const bool is_loop = made.kind == Update::Kind::loop;
    if (is_loop) binders_.push_back(made.binder);
    made.binder = is_loop ? depth_of(made.binder) : BinderId();
    made.collection = copy(made.collection, symbol);
    made.condition = copy(made.condition, symbol);
    for (ExprId& value : made.values) value = copy(value, symbol);
    copied.push_back(std::move(made));
    if (!is_loop) continue;
    llvm::append_range(copied, copy(updates.slice(i + 1, updates[i].body_size), symbol));
    binders_.pop_back();
  }
  return copied;
}

}  // namespace gtc

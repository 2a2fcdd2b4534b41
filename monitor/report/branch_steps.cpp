#include "monitor/report/branch_steps.h"

#include <llvm/ADT/STLExtras.h>

namespace gtc::monitor {
namespace {

bool reads_entry_of(const Expressions& expressions, ExprId id, CollectionId map) {
  const Expr& node = expressions[id];
  if (node.op == Op::exists) return false;
  if (node.op == Op::entry && expressions.collection_id(node.operands.front()) == map) return true;
  return llvm::any_of(node.operands,
                      [&](ExprId operand) { return reads_entry_of(expressions, operand, map); });
}

/// Whether the action has an update of this kind to the map, outside its loops.
bool has_update(const Expressions& expressions, const Action& action, Update::Kind kind,
                CollectionId map) {
  for (std::size_t i = 0; i < action.updates.size(); i += 1 + action.updates[i].body_size) {
    const Update& update = action.updates[i];
    if (update.kind == kind && expressions.collection_id(update.collection) == map) return true;
  }
  return false;
}

}  // namespace

bool is_step_of(const Expressions& expressions, const Action& action, const LoweredEach& each) {
  return reads_entry_of(expressions, action.where, each.map) ||
         has_update(expressions, action, Update::Kind::add, each.map) ||
         has_update(expressions, action, Update::Kind::remove, each.map);
}

std::optional<KeyedBranch> branch_of_step(const Protocol& protocol, EachId id, MessageId message,
                                          ActionId action, const Valuation& values,
                                          llvm::ArrayRef<gt::Value> parts) {
  const Action& step = protocol.expressions[action];
  const LoweredEach& each = protocol.lowering->eaches[id];
  if (!is_step_of(protocol.expressions, step, each)) return std::nullopt;
  const std::optional<KeyCells> key = cells_in_event(protocol, message, each.keys, parts);
  if (!key) return std::nullopt;
  KeyedBranch branch(protocol, id, values, *key);
  if (has_update(protocol.expressions, step, Update::Kind::clear, each.map)) branch.forget();
  return branch;
}

}  // namespace gtc::monitor

#include "compiler/pictures/clauses.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/model/expression_text.h"
#include "compiler/model/lowering.h"

namespace gtc {
namespace {

/// Whether the expression reads something that the lowering of keys has added.
bool reads_lowering(const Protocol& protocol, ExprId id) {
  const Expr& node = protocol.expressions[id];
  const Protocol& source = source_of(protocol);
  if (node.op == Op::is_next || node.op == Op::is_unlocked) return true;
  if (node.op == Op::variable) return node.number >= source.variables.size();
  if (node.op == Op::collection) return node.number >= source.expressions.collection_count();
  if (const std::optional<VariableId> own = branch_variable_of(protocol, node))
    return index(*own) >= source.variables.size();
  return llvm::any_of(node.operands, [&](ExprId each) { return reads_lowering(protocol, each); });
}

Clause::Kind kind_of_clause(const Protocol& protocol, ExprId id) {
  const Expressions& expressions = protocol.expressions;
  const Expr& node = expressions[id];
  if (!protocol.lowering || !reads_lowering(protocol, id)) return Clause::Kind::written;
  if (node.op == Op::is_unlocked) return Clause::Kind::unlocked;
  if (node.op != Op::is_next) return Clause::Kind::ended;
  const ExprId test = node.operands.front();
  const auto reads_state = [&](const LoweredEach& each) {
    return reads_branch_state(protocol, test, each.map);
  };
  const auto is_timer = [&](const Expr& leaf) {
    return leaf.op == Op::collection && expressions[id_at<CollectionId>(leaf.number)].is_ordered;
  };
  const bool is_about_turn = test == ExprId::no || expressions.has_leaf(test, is_timer) ||
                             llvm::any_of(protocol.lowering->eaches, reads_state);
  return is_about_turn ? Clause::Kind::next : Clause::Kind::ended;
}

}  // namespace

std::vector<Clause> clauses_of(const Protocol& protocol, ActionId action) {
  std::vector<Clause> clauses;
  for (const ExprId id : protocol.expressions.conjuncts(protocol.expressions.condition(action))) {
    Clause& clause = clauses.emplace_back(Clause{kind_of_clause(protocol, id)});
    if (clause.kind == Clause::Kind::written) clause.text = to_text(protocol, id);
  }
  return clauses;
}

std::string written_action(const Protocol& protocol, ActionId action) {
  if (!protocol.lowering) return to_text(protocol, action);
  auto tests = protocol.expressions.conjuncts(protocol.expressions.condition(action));
  llvm::erase_if(tests, [&](ExprId id) { return reads_lowering(protocol, id); });
  return tests.empty() ? "" : "where " + conjunction_text(protocol, tests);
}

bool reads_branch_state(const Protocol& protocol, ExprId id, CollectionId map) {
  const Expr& node = protocol.expressions[id];
  if (node.op == Op::entry && protocol.expressions.collection_id(node.operands.front()) == map &&
      node.column == protocol.expressions[map].key_columns)
    return true;
  return llvm::any_of(node.operands,
                      [&](ExprId each) { return reads_branch_state(protocol, each, map); });
}

}  // namespace gtc

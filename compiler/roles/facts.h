// The formulas of Note [What a role knows], which relate a protocol's variables to a role's own.
#pragma once

#include <map>
#include <optional>

#include "compiler/data/conditions.h"
#include "compiler/dfa/dfa.h"

namespace gtc {

/// It works on a copy of the protocol. There the spec's variables stand for the role's own, and
/// each has a twin for its *true* value. Most facts are equations, for which no solver is needed.
class Facts {
 public:
  using IsHidden = llvm::function_ref<bool(const Expr&)>;

  Facts(const Dfa& spec, const Budget& budget);

  const Protocol& protocol() const { return protocol_; }
  Expressions& expressions() { return protocol_.expressions; }
  Solver& solver() { return conditions_.solver; }
  ExprId domain(SymbolId symbol) const { return conditions_.examples.domain(symbol); }

  std::size_t variable_count() const { return count_; }
  ExprId own(VariableId id) const { return protocol_.expression_of(id); }
  ExprId true_value(VariableId id) const { return own(id_at<VariableId>(count_ + index(id))); }
  bool is_true_value(const Expr& leaf) const {
    return leaf.op == Op::variable && leaf.number >= count_ && leaf.number < 2 * count_;
  }
  bool has_true_value(ExprId id) const;
  /// An expression of the spec, with the true values in place of its variables.
  ExprId in_truth(ExprId id);
  /// The fact that the role's copy of a variable is right.
  ExprId is_known(VariableId id);
  /// The role's variable that keeps a part of the symbol's events.
  VariableId keeper_of(SymbolId symbol, ExprId part);

  /// A term that the formula equates with `leaf`, and that has no leaf which `is_hidden`.
  std::optional<ExprId> definition(ExprId formula, ExprId leaf, IsHidden is_hidden);
  ExprId replaced(ExprId formula, ExprId leaf, ExprId term);
  /// Existential quantification. If no formula says it exactly, the result is weaker.
  ExprId hide(ExprId formula, IsHidden is_hidden);
  ExprId without_truth(ExprId formula);
  /// The disjunction, with the conjuncts that both have still in front.
  ExprId either(ExprId first, ExprId second);
  /// Those conjuncts of `model`, or halves of its equations, that all of `cases` imply.
  ExprId common(ExprId model, llvm::ArrayRef<ExprId> cases);

  /// False once a fact has been lost.
  bool is_exact = true;

 private:
  std::optional<ExprId> solved_for(ExprId leaf, ExprId side, ExprId other_side);

  Protocol protocol_;
  std::size_t count_;
  const Alphabet& alphabet_;
  LabelConditions conditions_;
  std::map<std::pair<SymbolId, ExprId>, VariableId> keepers_;
};

}  // namespace gtc

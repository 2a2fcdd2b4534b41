// Copies expressions from one protocol's pool into another's.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <functional>
#include <optional>

#include "compiler/model/alphabet.h"

namespace gtc {

/// Binders are numbered afresh by their depth, so two conditions that are written alike get the
/// same id, wherever each stood in its spec.
class ExpressionCopier {
 public:
  /// `leaf` gives the copy of an Op::variable or an Op::collection.
  ExpressionCopier(const Expressions& from, Expressions& to,
                   std::function<ExprId(const Expr&)> leaf)
      : from_(from), to_(to), leaf_(std::move(leaf)) {}

  /// With a `symbol`, the copy is only for its events, and does not read the symbol's number.
  ExprId copy(ExprId id, std::optional<SymbolId> symbol = std::nullopt);
  /// The variables of the result are those of the target, and it is sorted again.
  Assignments copy(const Assignments& assignments, std::optional<SymbolId> symbol = std::nullopt);
  Updates copy(llvm::ArrayRef<Update> updates, SymbolId symbol);

 private:
  BinderId depth_of(BinderId binder) const;

  const Expressions& from_;
  Expressions& to_;
  std::function<ExprId(const Expr&)> leaf_;
  /// The binders in scope, outermost first.
  llvm::SmallVector<BinderId> binders_;
};

}  // namespace gtc

// Collections of bounded size as scalar variables, which the solver can reason about exactly.
//
// A collection is an int for its size, and a fixed number of *slots* with a variable for each
// column. Its rows fill the first slots, and the rest are zero, so that a list has one form only. A
// collection that an event carries has hidden parts in place of variables.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compiler/model/examples.h"

namespace gtc {

/// A row that is there if a condition holds.
struct SymbolicRow {
  ExprId is_present;
  std::vector<ExprId> cells;
};

/// Whether the first `count` cells of two rows are equal.
ExprId have_equal_cells(Expressions& expressions, llvm::ArrayRef<ExprId> left,
                        llvm::ArrayRef<ExprId> right, std::size_t count);
/// `id` with the cells of a row in place of the elements that `binder` names.
ExprId with_row(Expressions& expressions, ExprId id, BinderId binder, llvm::ArrayRef<ExprId> cells);

class Slots {
 public:
  /// What an action's updates do to the variables.
  struct Effect {
    Assignments assignments = {};
    /// The condition under which every collection still fits in its slots. If it fails, the
    /// assignments mean nothing.
    ExprId fits = ExprId::yes;
  };

  /// Adds the variables to the protocol, and rewrites its assumptions and first values over them.
  Slots(Protocol& protocol, std::size_t count);

  ExprId size_of(CollectionId id) const { return sizes_[id]; }
  /// What holds of the variables between any two steps.
  ExprId well_formed() const;
  /// What holds of the collections that an event of `symbol` carries, whatever their sizes.
  ExprId event_facts(const Examples& examples, const Alphabet& alphabet, SymbolId symbol) const;
  /// The condition that those collections fit in their slots.
  ExprId event_fits(const Examples& examples, SymbolId symbol) const;

  /// The same value, read from the slots.
  ExprId scalar(ExprId id);
  Effect effect_of(const Updates& updates);

  /// The rows that `values` give a collection. These are the variables, or an event's parts.
  std::vector<Literals> rows_in(CollectionId id, const Literals& values) const;

 private:
  using Rows = std::vector<SymbolicRow>;
  /// The rows of a collection part of the way through an action. They can outnumber the slots.
  struct Draft {
    Rows rows;
    /// Whether no row has been removed, so that the old ones are still in their slots.
    bool is_packed = true;
  };
  using Drafts = std::map<CollectionId, Draft>;

  ExprId number(std::size_t value) const;
  ExprId pick(ExprId condition, ExprId then, ExprId otherwise) const;
  ExprId plus_one_if(ExprId sum, ExprId condition) const;
  ExprId has_distinct_keys(CollectionId id) const;
  ExprId has_row(const Rows& rows, llvm::ArrayRef<ExprId> cells) const;
  ExprId receiver_facts(CollectionId id, const Symbol& symbol) const;
  std::vector<CollectionId> carried_by(const Examples& examples, SymbolId symbol) const;

  ExprId read(const Expr& operation);
  ExprId are_same(CollectionId left, CollectionId right) const;
  void apply(llvm::ArrayRef<Update> updates, ExprId condition, Drafts& drafts);
  void apply_loop(const Update& loop, llvm::ArrayRef<Update> body, ExprId condition,
                  Drafts& drafts);
  void add_row(const Collection& collection, SymbolicRow row, Rows& rows) const;
  void remove_rows(const Update& update, const SymbolicRow& wanted, Rows& rows) const;
  Rows in_order(CollectionId id) const;
  std::vector<ExprId> row_at(std::size_t position, const Rows& rows,
                             llvm::ArrayRef<ExprId> positions, CollectionId id) const;
  void add_assignments(CollectionId id, const Draft& draft, Effect& effect) const;

  const Protocol& protocol_;
  Expressions& expressions_;
  std::size_t count_;
  IdVector<CollectionId, ExprId> sizes_;
  IdVector<CollectionId, Rows> slots_;
  llvm::DenseMap<std::uint32_t, ExprId> scalars_;
};

}  // namespace gtc

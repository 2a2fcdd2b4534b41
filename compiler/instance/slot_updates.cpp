// The part of Slots that turns the updates of an action into assignments.
//
// While the updates are made, a row is only marked as absent, or appended with the condition under
// which it is there. The rows move into their slots once, at the end. Moving them after each update
// would make the expressions grow exponentially with the number of updates.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/instance/slots.h"

namespace gtc {

Slots::Effect Slots::effect_of(const Updates& updates) {
  Drafts drafts;
  apply(updates, ExprId::yes, drafts);
  Effect effect;
  for (const auto& [id, draft] : drafts) add_assignments(id, draft, effect);
  return effect;
}

void Slots::apply(llvm::ArrayRef<Update> updates, ExprId condition, Drafts& drafts) {
  for (std::size_t i = 0; i < updates.size(); i += 1 + updates[i].body_size) {
    const Update& update = updates[i];
    if (update.kind == Update::Kind::loop) {
      apply_loop(update, updates.slice(i + 1, update.body_size), condition, drafts);
      continue;
    }
    const CollectionId id = expressions_.collection_id(update.collection);
    Draft& draft = drafts.try_emplace(id, Draft{slots_[id]}).first->second;
    SymbolicRow row{expressions_.all({condition, scalar(update.condition)}), {}};
    for (const ExprId value : update.values) row.cells.push_back(scalar(value));
    if (update.kind == Update::Kind::add) {
      add_row(expressions_[id], std::move(row), draft.rows);
    } else {
      remove_rows(update, row, draft.rows);
      draft.is_packed = false;
    }
  }
}

void Slots::apply_loop(const Update& loop, llvm::ArrayRef<Update> body, ExprId condition,
                       Drafts& drafts) {
  const CollectionId id = expressions_.collection_id(loop.collection);
  const bool needs_order = llvm::any_of(body, [&](const Update& update) {
    return update.kind == Update::Kind::add &&
           expressions_.collection_of(update.collection).kind != Collection::Kind::set;
  });
  for (const SymbolicRow& row : needs_order ? in_order(id) : slots_[id]) {
    const auto bound = [&](ExprId each) {
      return with_row(expressions_, each, loop.binder, row.cells);
    };
    apply(expressions_.substitute(Updates(body.begin(), body.end()), bound),
          expressions_.all({condition, row.is_present, scalar(bound(loop.condition))}), drafts);
  }
}

void Slots::add_row(const Collection& collection, SymbolicRow row, Rows& rows) const {
  const auto key = llvm::ArrayRef(row.cells).take_front(collection.key_columns);
  if (collection.kind != Collection::Kind::list) {
    for (SymbolicRow& old : rows) {
      const ExprId is_replaced = expressions_.all({row.is_present, has_row({old}, key)});
      for (std::size_t column = key.size(); column < row.cells.size(); ++column)
        old.cells[column] = pick(is_replaced, row.cells[column], old.cells[column]);
    }
    row.is_present = expressions_.all({row.is_present, expressions_.negation(has_row(rows, key))});
  }
  rows.push_back(std::move(row));
}

/// `wanted` has the condition of the update, and the key that it removes if it has one.
void Slots::remove_rows(const Update& update, const SymbolicRow& wanted, Rows& rows) const {
  const bool takes_one =
      update.kind != Update::Kind::clear &&
      expressions_.collection_of(update.collection).kind == Collection::Kind::list;
  if (update.kind == Update::Kind::pop_last) std::ranges::reverse(rows);
  ExprId goes_on = wanted.is_present;
  for (SymbolicRow& row : rows) {
    const ExprId is_hit = expressions_.all(
        {goes_on, have_equal_cells(expressions_, row.cells, wanted.cells, wanted.cells.size())});
    if (takes_one)
      goes_on = expressions_.all({goes_on, expressions_.negation(has_row({row}, wanted.cells))});
    row.is_present = expressions_.all({row.is_present, expressions_.negation(is_hit)});
  }
  if (update.kind == Update::Kind::pop_last) std::ranges::reverse(rows);
  std::erase_if(rows, [](const SymbolicRow& row) { return row.is_present == ExprId::no; });
}

/// The rows in the order in which a loop visits them. The solver has no order on strings, so rows
/// that first differ in a string stay as they were added.
Slots::Rows Slots::in_order(CollectionId id) const {
  const Rows& rows = slots_[id];
  const Collection& collection = expressions_[id];
  const std::size_t columns = llvm::ArrayRef(collection.columns)
                                  .take_front(collection.key_columns)
                                  .take_while(is_numeric)
                                  .size();
  if (collection.kind == Collection::Kind::list || columns == 0) return rows;
  std::vector<ExprId> positions(rows.size(), number(0));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t other = 0; other < rows.size(); ++other) {
      ExprId is_before = expressions_.literal(other < i);
      for (std::size_t column = columns; column-- > 0;) {
        const std::array cells{rows[other].cells[column], rows[i].cells[column]};
        is_before = pick(expressions_.make(Op::equal, cells), is_before,
                         expressions_.make(Op::less, cells));
      }
      positions[i] =
          plus_one_if(positions[i], expressions_.all({rows[other].is_present, is_before}));
    }
  }
  Rows sorted = rows;
  for (std::size_t i = 0; i < rows.size(); ++i) sorted[i].cells = row_at(i, rows, positions, id);
  return sorted;
}

/// The cells of the present row whose entry in `positions` is `position`, or else zeros.
std::vector<ExprId> Slots::row_at(std::size_t position, const Rows& rows,
                                  llvm::ArrayRef<ExprId> positions, CollectionId id) const {
  std::vector<ExprId> cells;
  for (const FieldType type : expressions_[id].columns)
    cells.push_back(expressions_.literal(zero_of(type)));
  for (const auto& [row, own] : llvm::zip(rows, positions)) {
    const ExprId is_it =
        expressions_.all({row.is_present, expressions_.make(Op::equal, {own, number(position)})});
    for (std::size_t column = 0; column < cells.size(); ++column)
      cells[column] = pick(is_it, row.cells[column], cells[column]);
  }
  return cells;
}

void Slots::add_assignments(CollectionId id, const Draft& draft, Effect& effect) const {
  const auto assign = [&](ExprId variable, ExprId value) {
    effect.assignments.push_back({id_at<VariableId>(expressions_[variable].number), value});
  };
  const std::size_t in_place = draft.is_packed ? count_ : 0;
  ExprId size = draft.is_packed ? sizes_[id] : number(0);
  std::vector<ExprId> positions;
  for (const SymbolicRow& row : draft.rows) {
    const bool is_in_place = positions.size() < in_place;
    positions.push_back(is_in_place ? number(positions.size()) : size);
    if (!is_in_place) size = plus_one_if(size, row.is_present);
  }
  assign(sizes_[id], size);
  if (draft.rows.size() > count_) {
    effect.fits =
        expressions_.all({effect.fits, expressions_.make(Op::at_most, {size, number(count_)})});
  }
  for (std::size_t slot = 0; slot < count_; ++slot) {
    // A row only ever moves towards the front.
    const std::size_t skipped = std::min(slot, draft.rows.size());
    const std::vector<ExprId> cells = row_at(
        slot, Rows(draft.rows.begin() + static_cast<std::ptrdiff_t>(skipped), draft.rows.end()),
        llvm::ArrayRef(positions).drop_front(skipped), id);
    for (const auto& [variable, value] : llvm::zip(slots_[id][slot].cells, cells))
      assign(variable, value);
  }
}

}  // namespace gtc

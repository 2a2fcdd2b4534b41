// The part of Evaluator that reads collections, and records the changes to them.
#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cassert>
#include <utility>

#include "compiler/model/actions/collection_plan.h"
#include "compiler/model/evaluate.h"
#include "compiler/model/items.h"

namespace gtc {
namespace {

using gt::detail::Cell;
using gt::detail::RowShape;

/// The shape of an event's collection, for an evaluator that has no plan.
const RowShape& unplanned_shape(const Collection& collection) {
  static constexpr std::array<gt::detail::ColumnMask, 2> indexes{0, 1};
  static constexpr auto shapes = [] {
    std::array<RowShape, 8> all{};
    for (std::size_t i = 0; i < 4; ++i) {
      const std::string_view type = std::string_view("bifs").substr(i, 1);
      all.at(i) = {RowShape::set, type, 1, &indexes[1], 1};
      all.at(4 + i) = {RowShape::list, type, 1, indexes.data(), 2};
    }
    return all;
  }();
  return shapes.at((collection.kind == Collection::Kind::list ? 4 : 0) +
                   static_cast<std::size_t>(collection.columns.front()));
}

}  // namespace

const GrowingRows& Evaluator::rows(ExprId collection) {
  const CollectionId id = expressions_.collection_id(collection);
  if (!expressions_[collection].reads_event) return collections_[index(id)];
  for (const Unpacked& known : unpacked_) {
    if (known.id == id) return known.rows;
  }
  const Collection& carried = expressions_[id];
  Unpacked& made = unpacked_.emplace_front(Unpacked{
      id, GrowingRows(gt::detail::GrowingStorage(plan_ != nullptr ? plan_->shape(id)
                                                                  : unplanned_shape(carried)))});
  for (const gt::Value& item : unpack_items(parts_[index(*carried.part)].string()))
    made.rows.add(std::array{to_cell(item, carried.columns.front())});
  return made.rows;
}

void Evaluator::bind(BinderId binder, const GrowingRows& rows, GrowingRows::Row row) {
  bindings_.push_back({binder, rows[row]});
}

Evaluator::Cells Evaluator::cells(llvm::ArrayRef<ExprId> values) {
  Cells row;
  for (const ExprId each : values) row.push_back(cell(each));
  return row;
}

Cell Evaluator::read_column(const Expr& read) {
  if (read.op == Op::element) {
    const auto bound = llvm::find_if(llvm::reverse(bindings_), [&](const Binding& each) {
      return index(each.binder) == read.number;
    });
    assert(bound != bindings_.rend() && "an element is read within its quantifier");
    return bound->row[read.column];
  }
  const ExprId collection = read.operands.front();
  if (read.op == Op::entry) return rows(collection)[find(read)][read.column];
  // A string that is assigned must outlive the evaluator, so it is read from the event itself.
  if (const std::optional<PartId> part = expressions_.collection_of(collection).part) {
    const Values items = unpack_items(parts_[index(*part)].string());
    if (items.empty()) return {};
    return to_cell(read.op == Op::first ? items.front() : items.back(), read.type);
  }
  const GrowingRows& held = rows(collection);
  return held[read.op == Op::first ? held.first() : held.last()][read.column];
}

GrowingRows::Row Evaluator::find(const Expr& search) {
  return rows(search.operands.front())
      .find(cells(llvm::ArrayRef<ExprId>(search.operands).drop_front()));
}

template <class Visit>
void Evaluator::search(BinderId binder, ExprId collection, ExprId condition, Visit visit) {
  if (rows(collection).empty()) return;
  // The condition might not have come to a value that overflows, so then every row is visited.
  const gt::detail::CheckedArithmetic before = std::exchange(checked_, {});
  const bool may_hold =
      plan_ == nullptr || holds(plan_->precondition(binder, condition)) || overflowed();
  const IndexSearch* found =
      plan_ != nullptr && may_hold ? plan_->search(binder, collection, condition) : nullptr;
  Cells values;
  if (found != nullptr) {
    values.resize(found->fixed.back().first + 1);
    for (const auto& [column, fixed] : found->fixed) values[column] = cell(fixed);
  }
  const bool has_overflowed = std::exchange(checked_, before).overflowed();
  if (found != nullptr && !has_overflowed) {
    visit(found->index, values);
  } else if (may_hold) {
    visit();
  }
}

bool Evaluator::holds_for(BinderId binder, const GrowingRows& rows, GrowingRows::Row row,
                          ExprId condition) {
  bind(binder, rows, row);
  const bool result = holds(condition);
  bindings_.pop_back();
  return result;
}

bool Evaluator::any_row(const Expr& quantifier, llvm::function_ref<bool(bool)> stops) {
  const auto binder = id_at<BinderId>(quantifier.number);
  const ExprId condition = quantifier.operands.back();
  const GrowingRows& visited = rows(quantifier.operands.front());
  const auto visit = [&](GrowingRows::Row row) {
    return stops(holds_for(binder, visited, row, condition));
  };
  bool has_stopped = false;
  search(binder, quantifier.operands.front(), condition,
         [&](const auto&... where) { has_stopped = visited.any_of(where..., visit); });
  return has_stopped;
}

/// The order of the rows is an accident. So a row that meets the condition makes it true, whatever
/// has overflowed for other rows.
bool Evaluator::exists(const Expr& quantifier) {
  const gt::detail::CheckedArithmetic before = std::exchange(checked_, {});
  gt::detail::CheckedArithmetic otherwise = before;
  const bool is_met = any_row(quantifier, [&](bool meets) {
    if (!checked_.overflowed()) return meets;
    otherwise = std::exchange(checked_, {});
    return false;
  });
  checked_ = is_met ? before : otherwise;
  return is_met;
}

std::int64_t Evaluator::count(const Expr& quantifier) {
  std::int64_t total = 0;
  any_row(quantifier, [&](bool meets) {
    total += meets ? 1 : 0;
    return false;
  });
  return total;
}

std::vector<GrowingRows::Row> Evaluator::select(BinderId binder, ExprId collection,
                                                ExprId condition) {
  const GrowingRows& visited = rows(collection);
  const auto meets = [&](GrowingRows::Row row) {
    return holds_for(binder, visited, row, condition);
  };
  std::vector<GrowingRows::Row> selected;
  search(binder, collection, condition,
         [&](const auto&... where) { selected = visited.select(where..., meets); });
  return selected;
}

void Evaluator::record(llvm::ArrayRef<Update> updates, gt::detail::CollectionAccess& changed) {
  while (!updates.empty()) {
    const Update& update = updates.front();
    const llvm::ArrayRef<Update> body = updates.slice(1, update.body_size);
    updates = updates.drop_front(1 + update.body_size);
    if (update.kind != Update::Kind::loop) {
      if (holds(update.condition)) record_one(update, changed);
      continue;
    }
    for (const GrowingRows::Row row : select(update.binder, update.collection, update.condition)) {
      bind(update.binder, rows(update.collection), row);
      record(body, changed);
      bindings_.pop_back();
    }
  }
}

void Evaluator::record_one(const Update& update, gt::detail::CollectionAccess& changed) {
  const Cells row = cells(update.values);
  if (!changed.has_log()) return;
  assert(plan_ != nullptr && "only a program with a plan makes changes");
  const CollectionId id = expressions_.collection_id(update.collection);
  if (update.kind == Update::Kind::add) changed.add(index(id), plan_->shape(id), row);
  if (update.kind == Update::Kind::remove) changed.remove(index(id), plan_->shape(id), row);
  if (update.kind == Update::Kind::clear) changed.clear(index(id));
  if (update.kind == Update::Kind::pop_first) changed.pop_first(index(id));
  if (update.kind == Update::Kind::pop_last) changed.pop_last(index(id));
}

}  // namespace gtc

#include "compiler/model/actions/collection_plan.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <map>

#include "compiler/support/limits.h"
#include "compiler/support/memory.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using gt::detail::ColumnMask;
using gt::detail::max_searched_columns;
using gt::detail::RowShape;
using FixedColumns = std::map<std::uint32_t, ExprId>;

bool is_element_of(BinderId binder, const Expr& leaf) {
  return leaf.op == Op::element && leaf.number == index(binder);
}

/// Adds the columns of the binder's row that must have one value for `condition` to be `wanted`.
void add_fixed_columns(const Expressions& expressions, BinderId binder, ExprId condition,
                       bool wanted, FixedColumns& fixed) {
  const auto is_own = [&](const Expr& leaf) { return is_element_of(binder, leaf); };
  const auto fix = [&](const Expr& column, ExprId value) {
    if (is_own(column) && column.column < max_searched_columns &&
        !expressions.has_leaf(value, is_own))
      fixed.try_emplace(column.column, value);
  };
  const Expr& test = expressions[condition];
  if (test.op == Op::negation || test.op == (wanted ? Op::all : Op::any)) {
    for (const ExprId operand : test.operands)
      add_fixed_columns(expressions, binder, operand, wanted != (test.op == Op::negation), fixed);
  } else if (test.op == (wanted ? Op::equal : Op::unequal)) {
    fix(expressions[test.operands.front()], test.operands.back());
    fix(expressions[test.operands.back()], test.operands.front());
  } else {
    fix(test, wanted ? ExprId::yes : ExprId::no);
  }
}

ExprId precondition_of(Expressions& expressions, BinderId binder, ExprId condition) {
  const auto is_free = [&](ExprId conjunct) {
    return !expressions.has_leaf(conjunct,
                                 [&](const Expr& leaf) { return is_element_of(binder, leaf); });
  };
  return expressions.all(
      llvm::ArrayRef<ExprId>(expressions.conjuncts(condition)).take_while(is_free));
}

bool tests_branches(const Expressions& expressions) {
  bool found = false;
  for (const ExprId id : expressions.expressions())
    found = found || expressions[id].op == Op::is_next || expressions[id].op == Op::is_unlocked;
  return found;
}

RowShape::Kind row_kind_of(const Collection& collection) {
  if (collection.kind == Collection::Kind::list) return RowShape::list;
  return collection.kind == Collection::Kind::set ? RowShape::set : RowShape::map;
}

}  // namespace

CollectionPlan::CollectionPlan(const Protocol& protocol) {
  Expressions& expressions = protocol.expressions;
  if (expressions.collection_count() == 0) return;
  for (const CollectionId id : expressions.collections()) {
    const Collection& collection = expressions[id];
    assert(collection.key_columns > 0 && "a row is searched by some column");
    if (collection.key_columns > max_searched_columns) {
      throw TooLarge(concat("the elements or the keys of ", ticked(collection.name),
                            " have more than ", max_searched_columns, " parts"),
                     "use shorter tuples, or nest fewer `each`");
    }
    const RowShape& shape = shapes_.emplace_back(RowShape{row_kind_of(collection),
                                                          {},
                                                          collection.key_columns,
                                                          nullptr,
                                                          0,
                                                          collection.sparse_columns,
                                                          collection.is_ordered,
                                                          prefer_huge_pages});
    Layout layout{{}, {shape.kind == RowShape::list ? 0 : shape.key_mask()}};
    for (const FieldType type : collection.columns) layout.types += letter_of(type);
    layouts_.add(std::move(layout));
  }
  add_indexes(expressions);
  for (auto [shape, layout] : llvm::zip(shapes_, layouts_)) {
    shape.types = layout.types;
    shape.indexes = layout.indexes.data();
    shape.index_count = static_cast<std::uint32_t>(layout.indexes.size());
  }

  if (!tests_branches(expressions)) return;
  for (const ActionId id : expressions.actions()) {
    weaker_.add({{gtc::relaxed(expressions, id, Relaxation::next),
                  gtc::relaxed(expressions, id, Relaxation::unlocked)},
                 gtc::without_event(expressions, expressions[id].where)});
  }
}

/// The indexes on whole rows are added first, since a list must have that one second.
void CollectionPlan::add_indexes(Expressions& expressions) {
  const auto index_keys = [&](ExprId collection) {
    const CollectionId id = expressions.collection_id(collection);
    index_on(id, shape(id).key_mask());
  };
  std::vector<std::tuple<BinderId, ExprId, ExprId>> visits;
  for (const ExprId id : expressions.expressions()) {
    const Expr& each = expressions[id];
    if (each.op == Op::contains) index_keys(each.operands.front());
    if (each.op == Op::exists || each.op == Op::count)
      visits.emplace_back(id_at<BinderId>(each.number), each.operands[0], each.operands[1]);
  }
  for (const ActionId id : expressions.actions()) {
    for (const Update& update : expressions[id].updates) {
      if (update.kind == Update::Kind::remove) index_keys(update.collection);
      if (update.kind == Update::Kind::loop)
        visits.emplace_back(update.binder, update.collection, update.condition);
    }
  }
  for (const auto& [binder, collection, condition] : visits) {
    add_search(expressions, binder, collection, condition);
    if (const ExprId first = precondition_of(expressions, binder, condition); first != ExprId::yes)
      preconditions_[{index(binder), index(condition)}] = first;
  }
}

std::uint32_t CollectionPlan::index_on(CollectionId id, ColumnMask columns) {
  std::vector<ColumnMask>& indexes = layouts_[id].indexes;
  const auto number = static_cast<std::uint32_t>(llvm::find(indexes, columns) - indexes.begin());
  if (number == indexes.size()) indexes.push_back(columns);
  return number;
}

void CollectionPlan::add_search(const Expressions& expressions, BinderId binder, ExprId collection,
                                ExprId condition) {
  FixedColumns fixed;
  add_fixed_columns(expressions, binder, condition, /*wanted=*/true, fixed);
  if (fixed.empty()) return;
  const CollectionId id = expressions.collection_id(collection);
  ColumnMask columns = 0;
  for (const auto& [column, value] : fixed) columns |= ColumnMask{1} << column;
  if (const ColumnMask key = shape(id).key_mask(); (columns & key) == key) {
    columns = key;
    fixed.erase(fixed.lower_bound(shape(id).key_columns), fixed.end());
  }
  searches_[{index(binder), index(collection), index(condition)}] = {index_on(id, columns),
                                                                     {fixed.begin(), fixed.end()}};
}

}  // namespace gtc

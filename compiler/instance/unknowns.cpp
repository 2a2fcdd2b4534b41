#include "compiler/instance/unknowns.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/instance/copies.h"
#include "compiler/support/text.h"

namespace gtc {

ExprId Unknowns::unknown(ExprId read, std::string_view what, FieldType type) {
  return hidden_part(expressions_, concat("unknown ", index(read), " ", what), type);
}

ExprId Unknowns::compare(Op op, ExprId left, std::int64_t right) {
  return expressions_.make(op, {left, expressions_.literal(right)});
}

void Unknowns::add_fact(ExprId premise, ExprId conclusion) {
  facts_.push_back(expressions_.any({expressions_.negation(premise), conclusion}));
}

ExprId Unknowns::scalar(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.operands.empty()) return id;
  if (const auto known = scalars_.find(id); known != scalars_.end()) return known->second;
  if (expressions_[expression.operands.front()].op == Op::collection)
    return scalars_.emplace(id, read(id)).first->second;
  if (expression.op == Op::is_next || expression.op == Op::is_unlocked)
    return scalar(expression.operands.front());

  llvm::SmallVector<ExprId, 2> operands = expression.operands;
  for (ExprId& operand : operands) operand = scalar(operand);
  if (expression.op != Op::lookup) return scalars_[id] = expressions_.remake(expression, operands);
  const ExprId value = unknown(id, "value", FieldType::integer);
  std::int64_t position = 0;
  for (const std::int64_t entry : expressions_.table_of(expression))
    add_fact(compare(Op::equal, operands.front(), position++), compare(Op::equal, value, entry));
  facts_.push_back(compare(Op::at_least, operands.front(), 0));
  facts_.push_back(compare(Op::less, operands.front(), position));
  return scalars_[id] = value;
}

ExprId Unknowns::canonical(ExprId id, std::size_t depth) {
  const Expr& expression = expressions_[id];
  if (expression.operands.empty()) return id;
  llvm::SmallVector<ExprId, 2> operands = expression.operands;
  if (expression.op != Op::exists && expression.op != Op::count) {
    for (ExprId& operand : operands) operand = canonical(operand, depth);
    return expressions_.remake(expression, operands);
  }
  if (binders_.size() == depth) binders_.push_back(expressions_.add_binder());
  std::vector<ExprId> elements;
  for (const FieldType type : expressions_.collection_of(operands.front()).columns) {
    elements.push_back(
        expressions_.element(binders_[depth], static_cast<std::uint32_t>(elements.size()), type));
  }
  const ExprId condition = canonical(
      with_row(expressions_, operands.back(), id_at<BinderId>(expression.number), elements),
      depth + 1);
  return expressions_.quantified(expression.op, binders_[depth], operands.front(), condition);
}

/// The row that `read` stands for. It starts with `key`, and its other cells are unknowns.
Unknowns::Row Unknowns::row_for(ExprId read, ExprId is_present, std::vector<ExprId> key) {
  if (const auto known = rows_.find(read); known != rows_.end()) return known->second;
  const CollectionId id = expressions_.collection_id(expressions_[read].operands.front());
  const bool is_asked_for = !key.empty();
  Row row{{is_present, std::move(key)}, id, is_asked_for};
  for (const FieldType type : llvm::drop_begin(expressions_[id].columns, row.cells.size())) {
    const ExprId cell = unknown(read, std::to_string(row.cells.size()), type);
    add_fact(expressions_.negation(is_present),
             expressions_.make(Op::equal, {cell, expressions_.literal(zero_of(type))}));
    row.cells.push_back(cell);
  }
  add_fact(is_present, compare(Op::greater, size_of_(id), 0));
  return rows_.emplace(read, std::move(row)).first->second;
}

ExprId Unknowns::holds_of(ExprId quantifier, const Row& row) {
  const Expr& whole = expressions_[quantifier];
  return scalar(
      with_row(expressions_, whole.operands.back(), id_at<BinderId>(whole.number), row.cells));
}

ExprId Unknowns::count_of(ExprId quantifier) {
  const Expr& written = expressions_[quantifier];
  const ExprId counting =
      canonical(expressions_.quantified(Op::count, id_at<BinderId>(written.number),
                                        written.operands.front(), written.operands.back()),
                0);
  if (expressions_[counting].op != Op::count) return counting;
  const ExprId count = unknown(counting, "count", FieldType::integer);
  if (rows_.contains(counting)) return count;
  const Row found = row_for(counting, compare(Op::greater, count, 0), {});
  quantifiers_.push_back({counting, count});
  facts_.push_back(compare(Op::at_least, count, 0));
  facts_.push_back(expressions_.make(Op::at_most, {count, size_of_(found.collection)}));
  add_fact(found.is_present, holds_of(counting, found));
  return count;
}

/// The value of an operation whose first operand is a collection.
ExprId Unknowns::read(ExprId id) {
  const Expr& operation = expressions_[id];
  const ExprId collection = operation.operands.front();
  const ExprId size = size_of_(expressions_.collection_id(collection));
  facts_.push_back(compare(Op::at_least, size, 0));
  if (operation.op == Op::size) return size;
  if (operation.op == Op::count) return count_of(id);
  if (operation.op == Op::exists) return compare(Op::greater, count_of(id), 0);
  if (operation.op == Op::first || operation.op == Op::last) {
    return row_for(expressions_.column(operation.op, 0, collection), compare(Op::greater, size, 0),
                   {})
        .cells[operation.column];
  }
  if (operation.op == Op::same) {
    const ExprId other = operation.operands.back();
    const ExprId other_size = size_of_(expressions_.collection_id(other));
    const ExprId is_same = unknown(
        expressions_.make(Op::same, {std::min(collection, other), std::max(collection, other)}),
        "same", FieldType::boolean);
    add_fact(is_same, expressions_.make(Op::equal, {size, other_size}));
    add_fact(expressions_.all({compare(Op::equal, size, 0), compare(Op::equal, other_size, 0)}),
             is_same);
    return is_same;
  }
  llvm::SmallVector<ExprId> operands{collection};
  for (const ExprId operand : llvm::drop_begin(operation.operands))
    operands.push_back(scalar(operand));
  const ExprId asking = expressions_.make(Op::contains, operands);
  const Row row = row_for(asking, unknown(asking, "present", FieldType::boolean),
                          {operands.begin() + 1, operands.end()});
  return operation.op == Op::contains ? row.is_present : row.cells[operation.column];
}

/// The size after one update that is not in a loop. Only for the first change to a collection can
/// the old contents tell whether the element is there.
ExprId Unknowns::size_after(const Update& update, ExprId size, bool is_first,
                            std::size_t position) {
  const Collection& collection = expressions_.collection_of(update.collection);
  const bool adds = update.kind == Update::Kind::add;
  ExprId changes = ExprId::yes;
  if (update.kind == Update::Kind::remove || (adds && collection.kind != Collection::Kind::list)) {
    llvm::SmallVector<ExprId> asked{update.collection};
    asked.append(update.values.begin(), update.values.begin() + collection.key_columns);
    const ExprId is_there =
        is_first ? scalar(expressions_.make(Op::contains, asked))
                 : unknown(update.collection, concat("has ", position), FieldType::boolean);
    add_fact(is_there, compare(Op::greater, size, 0));
    changes = adds ? expressions_.negation(is_there) : is_there;
  } else if (!adds) {
    changes = compare(Op::greater, size, 0);
  }
  const ExprId changed = update.kind == Update::Kind::clear
                             ? expressions_.literal(std::int64_t{0})
                             : expressions_.make(adds ? Op::add : Op::subtract,
                                                 {size, expressions_.literal(std::int64_t{1})});
  if (update.kind == Update::Kind::clear) changes = ExprId::yes;
  return expressions_.make(Op::choose,
                           {expressions_.all({scalar(update.condition), changes}), changed, size});
}

Assignments Unknowns::sizes_after(const Updates& updates) {
  constexpr std::size_t most_followed = 6;
  std::map<CollectionId, ExprId> sizes;
  std::size_t loop_end = 0;
  for (std::size_t i = 0; i < updates.size(); ++i) {
    const Update& update = updates[i];
    if (update.kind == Update::Kind::loop) {
      loop_end = std::max(loop_end, i + 1 + update.body_size);
      continue;
    }
    const CollectionId id = expressions_.collection_id(update.collection);
    const auto [entry, is_first] = sizes.try_emplace(id, size_of_(id));
    if (i >= loop_end && i < most_followed) {
      entry->second = size_after(update, entry->second, is_first, i);
      continue;
    }
    const ExprId after = unknown(update.collection, concat("size ", i), FieldType::integer);
    facts_.push_back(compare(Op::at_least, after, 0));
    // In a loop, a later update may undo this one and then let it happen again. Taking each in turn
    // as far as it can go still covers every size.
    facts_.push_back(expressions_.make(
        update.kind == Update::Kind::add ? Op::at_least : Op::at_most, {after, entry->second}));
    entry->second = after;
  }
  Assignments assignments;
  for (const auto& [id, size] : sizes)
    assignments.push_back({id_at<VariableId>(expressions_[size_of_(id)].number), size});
  return assignments;
}

void Unknowns::relate(const Row& asked, const Row& other) {
  if (!asked.is_asked_for || asked.collection != other.collection || &asked == &other) return;
  const std::size_t keys = expressions_[asked.collection].key_columns;
  add_fact(
      expressions_.all(
          {other.is_present, have_equal_cells(expressions_, asked.cells, other.cells, keys)}),
      expressions_.all({asked.is_present,
                        have_equal_cells(expressions_, llvm::ArrayRef(asked.cells).drop_front(keys),
                                         llvm::ArrayRef(other.cells).drop_front(keys),
                                         asked.cells.size() - keys)}));
}

ExprId Unknowns::facts() {
  // Applying a condition to a row can ask for further rows, without end. So it is done once, and
  // not at all to rows so many that the facts would swamp the solver.
  constexpr std::size_t most_rows = 24;
  if (rows_.size() > most_rows) return expressions_.all(facts_);
  const std::map<ExprId, Row> rows = rows_;
  for (const auto& [quantifier, count] : std::vector(quantifiers_)) {
    const CollectionId id = expressions_.collection_id(expressions_[quantifier].operands.front());
    for (const auto& [read, row] : rows) {
      if (row.collection != id || read == quantifier) continue;
      add_fact(expressions_.all({row.is_present, holds_of(quantifier, row)}),
               compare(Op::greater, count, 0));
    }
  }
  for (const Row& asked : llvm::make_second_range(rows_)) {
    for (const Row& other : llvm::make_second_range(rows_)) {
      if (rows_.size() <= most_rows) relate(asked, other);
    }
  }
  return expressions_.all(facts_);
}

bool reads_contents(const Expressions& expressions, ExprId id) {
  const Expr& expression = expressions[id];
  if (expression.op == Op::collection) return !expression.reads_event;
  return expression.op != Op::size && llvm::any_of(expression.operands, [&](ExprId operand) {
           return reads_contents(expressions, operand);
         });
}

}  // namespace gtc

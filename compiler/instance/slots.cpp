// The part of Slots that lays collections out and reads them. slot_updates.cpp changes them.
#include "compiler/instance/slots.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/instance/copies.h"
#include "compiler/support/text.h"

namespace gtc {

ExprId have_equal_cells(Expressions& expressions, llvm::ArrayRef<ExprId> left,
                        llvm::ArrayRef<ExprId> right, std::size_t count) {
  llvm::SmallVector<ExprId> equations;
  for (std::size_t i = 0; i < count; ++i)
    equations.push_back(expressions.make(Op::equal, {left[i], right[i]}));
  return expressions.all(equations);
}

ExprId with_row(Expressions& expressions, ExprId id, BinderId binder,
                llvm::ArrayRef<ExprId> cells) {
  return expressions.substitute(id, [&](ExprId each) {
    const Expr& leaf = expressions[each];
    return leaf.op == Op::element && leaf.number == index(binder) ? cells[leaf.column] : each;
  });
}

Slots::Slots(Protocol& protocol, std::size_t count)
    : protocol_(protocol), expressions_(protocol.expressions), count_(count) {
  const std::size_t declared = protocol.variables.size();
  for (const CollectionId id : expressions_.collections()) {
    const Collection& collection = expressions_[id];
    const auto add_cell = [&](const std::string& place, FieldType type) {
      if (collection.part)
        return hidden_part(expressions_, concat(index(*collection.part), place), type);
      return protocol.expression_of(protocol.variables.add(
          {collection.name + place, collection.span, type, expressions_.literal(zero_of(type))}));
    };
    sizes_.add(add_cell(".size", FieldType::integer));
    Rows rows;
    while (rows.size() < count) {
      SymbolicRow row{expressions_.make(Op::greater, {sizes_[id], number(rows.size())}), {}};
      for (const FieldType type : collection.columns)
        row.cells.push_back(add_cell(concat(".", rows.size(), ".", row.cells.size()), type));
      rows.push_back(std::move(row));
    }
    slots_.add(std::move(rows));
  }
  for (Claim& claim : protocol.assumptions) claim.condition = scalar(claim.condition);
  for (const VariableId id : IdRange<VariableId>(declared)) {
    if (std::optional<ExprId>& initial = protocol.variables[id].initial) initial = scalar(*initial);
  }
}

ExprId Slots::number(std::size_t value) const {
  return expressions_.literal(static_cast<std::int64_t>(value));
}

ExprId Slots::pick(ExprId condition, ExprId then, ExprId otherwise) const {
  if (expressions_[then].type != FieldType::boolean)
    return expressions_.make(Op::choose, {condition, then, otherwise});
  return expressions_.any({expressions_.all({condition, then}),
                           expressions_.all({expressions_.negation(condition), otherwise})});
}

ExprId Slots::plus_one_if(ExprId sum, ExprId condition) const {
  const ExprId step = pick(condition, number(1), number(0));
  if (step == number(0)) return sum;
  return sum == number(0) ? step : expressions_.make(Op::add, {sum, step});
}

ExprId Slots::has_row(const Rows& rows, llvm::ArrayRef<ExprId> cells) const {
  llvm::SmallVector<ExprId> hits;
  for (const SymbolicRow& row : rows) {
    hits.push_back(expressions_.all(
        {row.is_present, have_equal_cells(expressions_, row.cells, cells, cells.size())}));
  }
  return expressions_.any(hits);
}

ExprId Slots::has_distinct_keys(CollectionId id) const {
  const Collection& collection = expressions_[id];
  const Rows& rows = slots_[id];
  llvm::SmallVector<ExprId> clashes;
  for (std::size_t i = 0; i < rows.size() && collection.kind != Collection::Kind::list; ++i) {
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      clashes.push_back(expressions_.negation(expressions_.all(
          {rows[i].is_present, have_equal_cells(expressions_, rows[i].cells, rows[earlier].cells,
                                                collection.key_columns)})));
    }
  }
  return expressions_.all(clashes);
}

ExprId Slots::well_formed() const {
  llvm::SmallVector<ExprId> facts;
  for (const CollectionId id : expressions_.collections()) {
    if (expressions_[id].part) continue;
    facts.append({expressions_.make(Op::at_least, {sizes_[id], number(0)}),
                  expressions_.make(Op::at_most, {sizes_[id], number(count_)}),
                  has_distinct_keys(id)});
  }
  return expressions_.all(facts);
}

std::vector<CollectionId> Slots::carried_by(const Examples& examples, SymbolId symbol) const {
  std::vector<CollectionId> found;
  for (const CollectionId id : expressions_.collections()) {
    const std::optional<PartId> part = expressions_[id].part;
    if (part && examples.parts(symbol).contains(expressions_.part(expressions_[*part])))
      found.push_back(id);
  }
  return found;
}

/// Ties the set of an event's receivers to its one `receiver`, and to the `to` of its messages.
ExprId Slots::receiver_facts(CollectionId id, const Symbol& symbol) const {
  const Rows& rows = slots_[id];
  const ExprId nobody = expressions_.literal(std::string());
  const ExprId only = expressions_.part({EventPart::Kind::receiver, "receiver", FieldType::string});
  const auto has_size = [&](std::size_t size) {
    return expressions_.make(Op::equal, {sizes_[id], number(size)});
  };
  llvm::SmallVector<ExprId> facts{
      expressions_.negation(has_row(rows, nobody)),
      pick(has_size(1), expressions_.make(Op::equal, {only, rows.front().cells.front()}),
           expressions_.make(Op::equal, {only, nobody}))};
  for (const MessageId each : symbol.messages) {
    const Message& message = protocol_.messages[each];
    if (role_key(message, EventPart::Kind::receiver)) facts.push_back(has_size(1));
    if (message.to.empty()) continue;
    facts.push_back(has_size(message.to.size()));
    for (const auto& [role, row] : llvm::zip(message.to, rows)) {
      facts.push_back(expressions_.make(
          Op::equal, {row.cells.front(), expressions_.literal(protocol_.roles[role].name)}));
    }
  }
  return expressions_.all(facts);
}

ExprId Slots::event_facts(const Examples& examples, const Alphabet& alphabet,
                          SymbolId symbol) const {
  llvm::SmallVector<ExprId> facts;
  for (const CollectionId id : carried_by(examples, symbol)) {
    const EventPart& part = expressions_[*expressions_[id].part];
    facts.append({expressions_.make(Op::at_least, {sizes_[id], number(0)}), has_distinct_keys(id)});
    if (part.kind == EventPart::Kind::receivers) {
      facts.push_back(receiver_facts(id, alphabet.symbols[symbol]));
      continue;
    }
    // The symbol's domain says whether the array is empty, by comparing the packed items.
    const ExprId is_empty = expressions_.make(
        Op::equal, {expressions_.part(part), expressions_.literal(std::string())});
    facts.push_back(pick(slots_[id].front().is_present, expressions_.negation(is_empty), is_empty));
  }
  return expressions_.all(facts);
}

ExprId Slots::event_fits(const Examples& examples, SymbolId symbol) const {
  llvm::SmallVector<ExprId> bounds;
  for (const CollectionId id : carried_by(examples, symbol))
    bounds.push_back(expressions_.make(Op::at_most, {sizes_[id], number(count_)}));
  return expressions_.all(bounds);
}

ExprId Slots::scalar(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.operands.empty()) return id;
  if (const auto known = scalars_.find(index(id)); known != scalars_.end()) return known->second;
  ExprId made{};
  if (expressions_[expression.operands.front()].op == Op::collection) {
    made = read(expression);
  } else {
    llvm::SmallVector<ExprId, 2> operands = expression.operands;
    for (ExprId& operand : operands) operand = scalar(operand);
    made = operands == expression.operands ? id : expressions_.remake(expression, operands);
  }
  return scalars_[index(id)] = made;
}

ExprId Slots::are_same(CollectionId left, CollectionId right) const {
  const bool is_list = expressions_[left].kind == Collection::Kind::list;
  llvm::SmallVector<ExprId> facts{expressions_.make(Op::equal, {sizes_[left], sizes_[right]})};
  for (const auto& [row, opposite] : llvm::zip(slots_[left], slots_[right])) {
    facts.push_back(
        expressions_.any({expressions_.negation(row.is_present),
                          has_row(is_list ? Rows{opposite} : slots_[right], row.cells)}));
  }
  return expressions_.all(facts);
}

/// The value of an operation whose first operand is a collection.
ExprId Slots::read(const Expr& operation) {
  const CollectionId id = expressions_.collection_id(operation.operands.front());
  if (operation.op == Op::size) return sizes_[id];
  if (operation.op == Op::same)
    return are_same(id, expressions_.collection_id(operation.operands.back()));

  const bool is_quantifier = operation.op == Op::exists || operation.op == Op::count;
  std::vector<ExprId> key;
  for (const ExprId operand : llvm::drop_begin(operation.operands)) {
    if (!is_quantifier) key.push_back(scalar(operand));
  }
  if (operation.op == Op::contains) return has_row(slots_[id], key);
  ExprId result = expressions_.literal(zero_of(operation.type));
  for (const SymbolicRow& row : slots_[id]) {
    if (!is_quantifier) {
      // A later row overrides an earlier one, which gives `last` since that has no key.
      result = pick(has_row({row}, key), row.cells[operation.column], result);
      if (operation.op == Op::first) break;
      continue;
    }
    const ExprId counts = expressions_.all(
        {row.is_present, scalar(with_row(expressions_, operation.operands.back(),
                                         id_at<BinderId>(operation.number), row.cells))});
    result = operation.op == Op::count ? plus_one_if(result, counts)
                                       : expressions_.any({result, counts});
  }
  return result;
}

std::vector<Literals> Slots::rows_in(CollectionId id, const Literals& values) const {
  const auto value_of = [&](ExprId leaf) {
    const Expr& read = expressions_[leaf];
    return read.number < values.size() ? values[read.number] : zero_of(read.type);
  };
  const std::int64_t size = std::get<std::int64_t>(value_of(sizes_[id]));
  std::vector<Literals> rows;
  for (const SymbolicRow& slot : slots_[id]) {
    if (std::ssize(rows) >= size) break;
    rows.emplace_back();
    for (const ExprId cell : slot.cells) rows.back().push_back(value_of(cell));
  }
  if (expressions_[id].kind != Collection::Kind::list) std::ranges::sort(rows);
  return rows;
}

}  // namespace gtc

#include "compiler/data/keyed_branches.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Visits the rows within reach whose keys begin with `outer`, through an index if there is one.
void for_each_under(const GrowingRows& rows, llvm::ArrayRef<gt::detail::Cell> outer, Reach reach,
                    llvm::function_ref<void(Row)> visit) {
  if (rows.empty()) return;
  const gt::detail::RowShape& shape = rows.shape();
  const gt::detail::ColumnMask columns = (gt::detail::ColumnMask{1} << outer.size()) - 1;
  for (std::uint32_t number = 1; number < shape.index_count; ++number) {
    if (shape.indexes[number] != columns) continue;
    auto left = static_cast<std::size_t>(reach);
    rows.any_of(number, outer, [&](Row row) {
      visit(row);
      return --left == 0;
    });
    return;
  }
  for_each_within(reach, rows, [&](Row row) {
    if (agree(shape, columns, rows[row], outer)) visit(row);
  });
}

}  // namespace

std::string to_text(const KeyValues& keys) {
  const auto text_of = [](const KeyValue& key) {
    const auto type = type_of_literal(key.value);
    return concat(key.name, " ", describe_value(to_value(key.value), type));
  };
  return listed(texts_of(keys, text_of), "and");
}

std::string for_keys(const KeyValues& keys) {
  return keys.empty() ? "" : concat("for ", to_text(keys), ", ");
}

KeyValues values_of_keys(const Protocol& protocol, llvm::ArrayRef<KeyId> keys,
                         llvm::ArrayRef<gt::detail::Cell> cells) {
  KeyValues values;
  for (const KeyId id : keys) {
    const Key& key = protocol.keys[id];
    const auto types = key_columns(key);
    std::size_t column = 0;
    if (key.type == Key::Type::integer_or_string) column = cells.front().boolean() ? 1 : 2;
    values.push_back({key.name, to_literal(to_value(cells[column], types[column]), types[column])});
    cells = cells.drop_front(types.size());
  }
  return values;
}

KeyCells cells_of_keys(const Literals& columns) {
  KeyCells cells;
  for (const Literal& column : columns)
    cells.push_back(to_cell(to_value(column), type_of_literal(column)));
  return cells;
}

llvm::SmallVector<PartId, 3> parts_of_key(const Protocol& protocol, MessageId message, KeyId key) {
  const Mention* mention = mention_of(protocol.messages[message], key);
  if (mention == nullptr) return {};
  llvm::SmallVector<PartId, 3> found;
  const auto types = key_columns(protocol.keys[key]);
  for (const FieldType type : types) {
    const EventPart wanted{
        type == FieldType::boolean ? EventPart::Kind::has_integer : mention->place, mention->field,
        type};
    for (const PartId id : protocol.expressions.parts()) {
      if (protocol.expressions[id] == wanted) found.push_back(id);
    }
  }
  if (found.size() < types.size()) found.clear();
  return found;
}

std::optional<KeyCells> cells_in_event(const Protocol& protocol, MessageId message,
                                       llvm::ArrayRef<KeyId> keys,
                                       llvm::ArrayRef<gt::Value> parts) {
  KeyCells cells;
  for (const KeyId key : keys) {
    const auto own = parts_of_key(protocol, message, key);
    const auto is_given = [&](PartId id) {
      return index(id) < parts.size() && parts[index(id)].type() != gt::Value::Type::absent;
    };
    if (llvm::none_of(own, is_given)) return std::nullopt;
    for (const PartId id : own)
      cells.push_back(to_cell(parts[index(id)], protocol.expressions[id].type));
  }
  return cells;
}

KeyedBranch::KeyedBranch(const Protocol& protocol, EachId id, const Valuation& values,
                         llvm::ArrayRef<gt::detail::Cell> key)
    : protocol_(&protocol),
      id_(id),
      rows_(&values.collections[index(each().map)]),
      row_(rows_->find(key)),
      key_(key.begin(), key.begin() + each().state_column) {}

KeyedBranch::KeyedBranch(const Protocol& protocol, EachId id, const Valuation& values, Row row)
    : protocol_(&protocol), id_(id), rows_(&values.collections[index(each().map)]), row_(row) {
  for (std::uint32_t column = 0; column < each().state_column; ++column)
    key_.push_back((*this)[column]);
}

/// A saved state that was tampered with may have any number.
std::uint32_t KeyedBranch::state_number() const {
  const std::uint64_t number = (*this)[each().state_column].word;
  return number < each().states.size() ? static_cast<std::uint32_t>(number) : 0;
}

Valuation KeyedBranch::own_values(Valuation shared) const {
  if (const std::optional<EachId> outer = each().outer)
    shared = KeyedBranch(*protocol_, *outer, shared, key_).own_values(shared);
  std::uint32_t column = each().state_column;
  for (const VariableId id : each().variables)
    shared[index(id)] = to_value((*this)[++column], protocol_->variables[id].type);
  return shared;
}

/// A `let` that will not be read again is zero, so a zero tells nothing and is left out.
std::string KeyedBranch::describe_variables() const {
  constexpr std::size_t most = 16;
  std::vector<std::string> texts;
  std::uint32_t column = each().state_column;
  for (const VariableId id : each().variables) {
    const Variable& variable = protocol_->variables[id];
    const gt::Value value = to_value((*this)[++column], variable.type);
    if (!is_branch_counter(*protocol_, id) &&
        to_literal(value, variable.type) != zero_of(variable.type))
      texts.push_back(concat(variable.name, " = ", describe_value(value, variable.type)));
  }
  return abridged(texts, most);
}

void BranchList::append(BranchList more, std::size_t most) {
  count += more.count;
  for (KeyedBranch& branch : more.first) {
    if (first.size() < most) first.push_back(std::move(branch));
  }
}

BranchList find_branches(const Protocol& protocol, EachId id, const Valuation& values,
                         llvm::ArrayRef<gt::detail::Cell> outer, std::size_t most, Reach reach,
                         llvm::function_ref<bool(Row)> is_wanted) {
  const GrowingRows& rows = values.collections[index(protocol.lowering->eaches[id].map)];
  std::vector<Row> wanted;
  for_each_under(rows, outer, reach, [&](Row row) {
    if (is_wanted(row)) wanted.push_back(row);
  });
  BranchList found{{}, wanted.size()};
  keep_first(most, rows, wanted);
  for (const Row row : wanted) found.first.emplace_back(protocol, id, values, row);
  return found;
}

BranchList find_open_branches(const Protocol& protocol, EachId id, const Valuation& values,
                              llvm::ArrayRef<gt::detail::Cell> outer, std::size_t most,
                              Reach reach) {
  const LoweredEach& each = protocol.lowering->eaches[id];
  const GrowingRows& rows = values.collections[index(each.map)];
  return find_branches(protocol, id, values, outer, most, reach, [&](Row row) {
    Evaluator evaluator(protocol.expressions, values);
    evaluator.bind(each.row, rows, row);
    return !evaluator.holds(each.row_can_end) || evaluator.overflowed();
  });
}

bool is_branch_counter(const Protocol& protocol, VariableId variable) {
  return protocol.lowering && llvm::any_of(protocol.lowering->eaches, [&](const LoweredEach& each) {
           return each.unended == variable || each.guarded == variable;
         });
}

}  // namespace gtc

#include "compiler/data/elements.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

std::string describe_columns(const Collection& collection, GrowingRows::Cells row,
                             std::uint32_t first, std::size_t end) {
  std::vector<std::string> values;
  for (std::uint32_t column = first; column < end; ++column) {
    const FieldType type = collection.columns[column];
    values.push_back(describe_value(to_value(row[column], type), type));
  }
  return describe_tuple(values);
}

}  // namespace

void for_each_within(Reach reach, const GrowingRows& rows, llvm::function_ref<void(Row)> visit) {
  auto left = static_cast<std::size_t>(reach);
  if (is_within(reach, rows) || rows.shape().kind == gt::detail::RowShape::list) {
    rows.any_of([&](Row row) {
      visit(row);
      return --left == 0;
    });
    return;
  }
  for (Row i = 0; i < left / 2; ++i) {
    visit(1 + i);
    visit(rows.size() - i);
  }
}

void keep_first(std::size_t most, const GrowingRows& rows, std::vector<Row>& chosen) {
  most = std::min(most, chosen.size());
  if (most > 0 && rows.shape().kind != gt::detail::RowShape::list) {
    const gt::detail::RowShape& shape = rows.shape();
    const auto is_lower = [&](Row a, Row b) {
      std::uint32_t column = 0;
      while (column + 1 < shape.key_columns && agree_in(shape, column, rows[a], rows[b])) ++column;
      return is_less(shape.types[column], rows[a][column], rows[b][column]);
    };
    std::ranges::partial_sort(chosen, chosen.begin() + static_cast<std::ptrdiff_t>(most), is_lower);
  }
  chosen.resize(most);
}

FieldType item_type(const Expressions& expressions, PartId part) {
  for (const CollectionId id : expressions.collections()) {
    if (expressions[id].part == part) return expressions[id].columns.front();
  }
  assert(false && "only a collection reads a packed part");
  return FieldType::string;
}

std::string describe_value(const gt::Value& value, FieldType type) {
  constexpr std::size_t longest = 60;
  return to_text(type == FieldType::string ? Literal(shortened(value.string(), longest))
                                           : to_literal(value, type));
}

std::string describe_tuple(const std::vector<std::string>& values) {
  return values.size() == 1 ? values.front() : concat("(", llvm::join(values, ", "), ")");
}

std::string describe_element(const Collection& collection, GrowingRows::Cells row) {
  return describe_columns(collection, row, 0, collection.key_columns);
}

std::string describe_mapped(const Collection& map, GrowingRows::Cells row) {
  return describe_columns(map, row, map.key_columns, map.columns.size());
}

std::string describe_collection(const Collection& collection, const GrowingRows& rows) {
  constexpr std::size_t most = 5;
  std::vector<Row> shown;
  for_each_within(Reach::bounded, rows, [&](Row row) { shown.push_back(row); });
  keep_first(most, rows, shown);
  std::vector<std::string> texts = texts_of(shown, [&](Row row) {
    const std::string element = describe_element(collection, rows[row]);
    return collection.kind == Collection::Kind::map
               ? concat(element, ": ", describe_mapped(collection, rows[row]))
               : element;
  });
  if (rows.size() > most)
    texts.push_back(concat("... (", with_commas(rows.size() - most), " more)"));
  const bool is_list = collection.kind == Collection::Kind::list;
  return concat(is_list ? "[" : "{", llvm::join(texts, ", "), is_list ? "]" : "}");
}

std::string describe_valuation(const Protocol& protocol, const Valuation& values) {
  constexpr std::size_t most = 16;
  std::vector<std::string> texts;
  if (std::string scalars = describe_variables(protocol, values); !scalars.empty())
    texts.push_back(std::move(scalars));
  for (const CollectionId id : protocol.expressions.collections()) {
    const Collection& collection = protocol.expressions[id];
    if (collection.is_declared())
      texts.push_back(concat(collection.name, " = ",
                             describe_collection(collection, values.collections[index(id)])));
  }
  return abridged(texts, most);
}

}  // namespace gtc

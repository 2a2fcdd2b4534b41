#include "backends/cpp/data/collection_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <array>
#include <utility>

#include "backends/cpp/data/data_code.h"
#include "backends/cpp/literals.h"
#include "compiler/support/text.h"
#include "runtime/gt/fixed_rows.hpp"

namespace gtc::cpp {
namespace {

/// The type in which a caller sees these columns.
std::string item_type(llvm::ArrayRef<FieldType> columns) {
  const std::string types = llvm::join(texts_of(columns, cpp_type), ", ");
  return columns.size() == 1 ? types : concat("std::tuple<", types, ">");
}

constexpr const char* shared_rows_type =
    "/// A collection of a lazy monitor. A step that changes it while this exists makes a copy.\n"
    "struct SharedRows {\n"
    "  const gt::v2::detail::GrowingRows& get() const { return "
    "gt::v2::detail::Collections::at(all.get(), number); }\n\n"
    "  gt::v2::detail::SharedCollections all;\n"
    "  std::uint32_t number = 0;\n"
    "};\n";

}  // namespace

std::string_view shape_kind(Collection::Kind kind) {
  constexpr std::array kinds{"set", "map", "list"};
  return kinds.at(static_cast<std::size_t>(kind));
}

CollectionCode::CollectionCode(const Protocol& protocol, std::optional<Capacities> capacities,
                               std::vector<std::string> names)
    : expressions_(protocol.expressions),
      capacities_(std::move(capacities)),
      names_(std::move(names)) {
  for (const CollectionId id : expressions_.collections()) {
    const bool is_stored = !expressions_[id].part;
    if (is_stored) stored_.push_back(id);
    rows_.add(is_stored && capacities_ ? capacities_->rows_of(protocol, id) : 0);
  }
}

std::string CollectionCode::rows(CollectionId id, std::string_view values) const {
  if (!capacities_) return concat(values, "collections[collection::", name(id), "]");
  const std::string member = concat(values, name(id));
  return expressions_[id].is_declared() ? concat("rows_of(", member, ")") : member;
}

std::string CollectionCode::shapes(const CollectionPlan& plan) const {
  if (names_.empty()) return "";
  std::string indexes;
  std::string all;
  for (const CollectionId id : expressions_.collections()) {
    const gt::detail::RowShape& shape = plan.shape(id);
    const auto in_hex = [](std::uint64_t mask) { return concat(llvm::format_hex(mask, 0)); };
    indexes +=
        concat("inline constexpr gt::v2::detail::ColumnMask ", name(id), "[] = {",
               llvm::join(texts_of(llvm::ArrayRef(shape.indexes, shape.index_count), in_hex), ", "),
               "};\n");
    all += concat("inline constexpr gt::v2::detail::RowShape ", name(id),
                  "{gt::v2::detail::RowShape::", shape_kind(expressions_[id].kind), ", \"",
                  shape.types, "\", ", shape.key_columns, ", indexes::", name(id), ", ",
                  shape.index_count, ", ", shape.sparse_columns, ", ",
                  shape.is_ordered ? "true" : "false", "};\n");
  }
  const std::string numbers =
      concat("namespace collection {\nenum Number : std::uint32_t { ", llvm::join(names_, ", "),
             " };\n}\n", "inline constexpr gt::v2::detail::RowShape row_shapes[] = {shape::",
             llvm::join(names_, ", shape::"), "};\n", shared_rows_type);
  return concat("namespace detail {\n// The columns by which each collection is searched.\n",
                "namespace indexes {\n", indexes, "}\nnamespace shape {\n", all, "}\n",
                capacities_ ? "" : numbers, "}  // namespace detail\n\n");
}

std::string CollectionCode::rows_type(CollectionId id) const {
  if (!capacities_) return "detail::SharedRows";
  const bool has_strings = llvm::is_contained(expressions_[id].columns, FieldType::string);
  return concat("gt::v2::detail::FixedRows<detail::shape::", name(id), ", ", capacity(id),
                has_strings ? concat(", ", capacities_->string) : "", ">");
}

std::string CollectionCode::view_type(CollectionId id) const {
  const Collection& collection = expressions_[id];
  const llvm::ArrayRef columns(collection.columns);
  const std::string key = item_type(columns.take_front(collection.key_columns));
  if (collection.kind == Collection::Kind::map) {
    return concat("gt::v2::Map<", key, ", ", item_type(columns.drop_front(collection.key_columns)),
                  ", ", rows_type(id), ">");
  }
  return concat(collection.kind == Collection::Kind::set ? "gt::v2::Set<" : "gt::v2::List<", key,
                ", ", rows_type(id), ">");
}

std::string CollectionCode::declared_members() const {
  std::string text;
  for (const CollectionId id : stored_) {
    if (expressions_[id].is_declared())
      text += concat(comment_lines("  ///", expressions_[id].description), "  ", view_type(id), " ",
                     name(id), " = {};\n");
  }
  return text;
}

std::string CollectionCode::hidden_members() const {
  if (!capacities_)
    return names_.empty() ? "" : "  gt::v2::detail::CollectionAccess collections;\n";
  std::string text;
  for (const CollectionId id : stored_) {
    if (!expressions_[id].is_declared())
      text += concat("  ", rows_type(id), " ", name(id), " = {};\n");
  }
  return text;
}

std::string CollectionCode::visits() const {
  std::string text;
  for (const CollectionId id : stored_) text += concat("  visitor(", rows(id, "v."), ");\n");
  return text;
}

std::vector<std::string> CollectionCode::shared_copies() const {
  std::vector<std::string> copies;
  for (const CollectionId id : stored_) {
    if (expressions_[id].is_declared())
      copies.push_back(concat(
          "decltype(Vars::", name(id),
          ")(detail::SharedRows{state_.front().collections, detail::collection::", name(id), "})"));
  }
  return copies;
}

std::size_t CollectionCode::row_bytes(CollectionId id) const {
  std::size_t bytes = 0;
  for (const FieldType type : expressions_[id].columns)
    bytes += 8 + (type == FieldType::string ? capacities_->string : 0);
  return bytes;
}

std::size_t CollectionCode::saved_bytes() const {
  std::size_t bytes = 0;
  for (const CollectionId id : stored_) bytes += 8 + (capacity(id) * row_bytes(id));
  return bytes;
}

void CollectionCode::check_size(const CollectionPlan& plan) const {
  if (!capacities_ || stored_.empty()) return;
  const auto bytes_of = [&](CollectionId id) {
    const auto rows = static_cast<std::uint32_t>(capacity(id));
    const std::size_t links =
        (std::size_t{rows} * plan.shape(id).link_count()) +
        (std::size_t{gt::detail::fixed_bucket_count(rows)} * plan.shape(id).table_count());
    return (rows * row_bytes(id)) + (links * std::max<std::size_t>(bytes_for(rows), 2));
  };
  std::size_t total = 0;
  for (const CollectionId id : stored_) total += bytes_of(id);
  if (total <= max_collection_bytes) return;
  const CollectionId largest = *std::ranges::max_element(stored_, {}, bytes_of);
  const Collection& collection = expressions_[largest];
  throw Failure(
      Code::usage,
      concat("the keys and collections of one monitor would take ", counted(total, "byte"),
             ", and the limit is ", max_collection_bytes / mebibyte, " MiB"),
      concat("lower ",
             ticked(concat("--capacity ", capacity_name(collection), "=", capacity(largest))),
             llvm::is_contained(collection.columns, FieldType::string) ? " or `--string-capacity`"
                                                                       : "",
             ", or use `--engine lazy`, whose monitors grow"));
}

}  // namespace gtc::cpp

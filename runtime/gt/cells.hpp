// What the rows of a collection are made of: their shape, their cells, and the hash of those.
#ifndef GT_V2_CELLS_HPP
#define GT_V2_CELLS_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "runtime/gt/data.hpp"

// Inlining lets a compiler fold the shape of a fixed collection into the code, which makes a step
// three times as fast. Where it does not optimise for speed, that would only cost time and space.
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define GT_V2_INLINE [[gnu::always_inline]]
#else
#define GT_V2_INLINE
#endif

namespace gt {
inline namespace v2 {
namespace detail {

/// A set of columns, with the first column in the lowest bit.
using ColumnMask = std::uint64_t;
inline constexpr std::uint32_t max_searched_columns = 64;

/// The kind of a collection, the types of its columns and the ways in which it is searched.
struct RowShape {
  enum Kind : std::uint8_t { set, map, list };

  Kind kind;
  /// A letter for each column: `b`, `i`, `f` or `s`.
  std::string_view types;
  /// How many of the first columns are the key of a map. For a set or a list, that is all of them.
  std::uint32_t key_columns;
  /// The columns of each index. The first index has the key columns, or for a list none, so that it
  /// keeps the list's order. If a list is searched by whole rows, its second index is for that.
  const ColumnMask* indexes;
  std::uint32_t index_count;
  /// Unless this is 0, a map has no row in which that many of the first value columns are all zero.
  std::uint32_t sparse_columns = 0;
  /// Whether a map can tell which row is least by its first value column, an int, and then by key.
  bool is_ordered = false;
  /// Unless it is null, growing storage calls this with each block of rows before it uses it.
  void (*prepare_block)(void* start, std::size_t bytes) = nullptr;

  GT_V2_INLINE constexpr std::uint32_t width() const {
    return static_cast<std::uint32_t>(types.size());
  }
  GT_V2_INLINE constexpr bool is_text(std::uint32_t column) const { return types[column] == 's'; }
  GT_V2_INLINE constexpr ColumnMask key_mask() const {
    return ~ColumnMask{0} >> (max_searched_columns - key_columns);
  }

  // Where Note [Rows] keeps its links and tables.

  GT_V2_INLINE constexpr bool is_unique(std::uint32_t index) const {
    return index == 0 && kind != list;
  }
  GT_V2_INLINE constexpr std::uint32_t first_link(std::uint32_t index) const {
    return (3 * index) - (index > 0 && kind != list ? 2U : 0U);
  }
  GT_V2_INLINE constexpr std::uint32_t link_count() const {
    return first_link(index_count) + (is_ordered ? 2U : 0U);
  }
  constexpr std::uint32_t table_count() const { return index_count + (is_ordered ? 1U : 0U); }
};

/// The value in one column of a row: a number in `word`, or a string that `text` refers to. A row
/// is passed as anything whose `[column]` gives a Cell.
struct Cell {
  constexpr Cell() = default;

  /// Adding 0 turns the float -0 into 0, so that equal numbers have equal words.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  constexpr Cell(Number number) {
    if constexpr (std::is_floating_point_v<Number>) {
      word = to_word(static_cast<double>(number) + 0.0);
    } else {
      word = static_cast<std::uint64_t>(number);
    }
  }
  template <class Text,
            std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>, int> = 0>
  constexpr Cell(const Text& string) : text(string) {}

  constexpr bool boolean() const { return word != 0; }
  constexpr std::int64_t integer() const { return static_cast<std::int64_t>(word); }
  constexpr double floating() const { return __builtin_bit_cast(double, word); }
  constexpr std::string_view string() const { return text; }

  std::uint64_t word = 0;
  std::string_view text;
};

/// A row, or a key, with these values. Each must have the type of its column.
template <class... Scalars>
constexpr std::array<Cell, sizeof...(Scalars)> cells(const Scalars&... scalars) {
  return {{Cell(scalars)...}};
}

/// Whether `a` is less than `b`, which are both of the type that has this letter.
constexpr bool is_less(char type, const Cell& a, const Cell& b) {
  if (type == 's') return a.text < b.text;
  return type == 'f' ? a.floating() < b.floating() : a.integer() < b.integer();
}

/// The product carries each bit upwards and the shift carries it down again, so ids that differ
/// only in their high bits spread as well as consecutive ones. It is the same on every machine.
constexpr std::uint64_t hash_word(std::uint64_t hash, std::uint64_t word) {
  const std::uint64_t product = (hash ^ word) * 0xD6E8FEB86659FD93U;
  return product ^ (product >> 32U);
}

/// The bucket of a hash, which it takes from the high bits of a further product.
constexpr std::uint32_t bucket_among(std::uint32_t count, std::uint64_t hash) {
  return static_cast<std::uint32_t>((((hash * 0x9E3779B97F4A7C15U) >> 32U) * count) >> 32U);
}

constexpr std::uint64_t hash_text(std::uint64_t hash, std::string_view text) {
  const char* next = text.data();
  std::size_t left = text.size();
  hash = hash_word(hash, left);
  for (; left > 8; left -= 8, next += 8)
    hash = hash_word(hash, four_bytes(next) | (four_bytes(next + 4) << 32U));
  std::uint64_t last = left >= 4 ? four_bytes(next) | (four_bytes(next + left - 4) << 32U) : 0;
  for (std::size_t i = 0; left < 4 && i < left; ++i)
    last = (last << 8U) | static_cast<std::uint8_t>(next[i]);
  return hash_word(hash, last);
}

/// Adds one column of `row` to a hash.
template <class Cells>
GT_V2_INLINE constexpr std::uint64_t hash_column(const RowShape& shape, std::uint64_t hash,
                                                 const Cells& row, std::uint32_t column) {
  return shape.is_text(column) ? hash_text(hash, row[column].text)
                               : hash_word(hash, row[column].word);
}

template <class Cells>
GT_V2_INLINE constexpr std::uint64_t hash_columns(const RowShape& shape, ColumnMask columns,
                                                  const Cells& row) {
  std::uint64_t hash = 0x9E3779B97F4A7C15U;
  for (std::uint32_t column = 0; columns != 0; ++column, columns >>= 1U) {
    if ((columns & 1U) != 0) hash = hash_column(shape, hash, row, column);
  }
  return hash;
}

template <class First, class Second>
GT_V2_INLINE constexpr bool agree_in(const RowShape& shape, std::uint32_t column, const First& a,
                                     const Second& b) {
  return shape.is_text(column) ? a[column].text == b[column].text
                               : a[column].word == b[column].word;
}

/// Whether two rows have the same values in these columns.
template <class First, class Second>
GT_V2_INLINE constexpr bool agree(const RowShape& shape, ColumnMask columns, const First& a,
                                  const Second& b) {
  for (std::uint32_t column = 0; columns != 0; ++column, columns >>= 1U) {
    if ((columns & 1U) != 0 && !agree_in(shape, column, a, b)) return false;
  }
  return true;
}

/// Whether a sparse map takes `row` to mean that its key is absent.
template <class Cells>
GT_V2_INLINE constexpr bool is_blank(const RowShape& shape, const Cells& row) {
  for (std::uint32_t i = shape.key_columns; i < shape.key_columns + shape.sparse_columns; ++i) {
    if (shape.is_text(i) ? !row[i].text.empty() : row[i].word != 0) return false;
  }
  return shape.sparse_columns > 0;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

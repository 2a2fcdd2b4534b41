// The collections of a table monitor, which have their rows inside the object. They never allocate,
// can be copied as bytes, and work in constant expressions. See Note [Rows].
#ifndef GT_V2_FIXED_ROWS_HPP
#define GT_V2_FIXED_ROWS_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "runtime/gt/rows.hpp"
#include "runtime/gt/string.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// How many of the columns before `end` are strings.
constexpr std::uint32_t texts_before(const RowShape& shape, std::uint32_t end) {
  std::uint32_t count = 0;
  for (std::uint32_t column = 0; column < end; ++column) count += shape.is_text(column) ? 1U : 0U;
  return count;
}

/// With most buckets empty, a search seldom takes a branch that the processor has not foreseen. In
/// a large collection, it matters more to stay in the cache.
constexpr std::uint32_t fixed_bucket_count(std::uint32_t most) {
  return most <= 1024 ? 8 * most : 2 * most;
}

/// A row that holds its own strings, and the links that a storage keeps with it.
template <const RowShape& shape, std::size_t text_capacity, class Link = std::uint16_t,
          std::uint32_t link_count = 0>
struct FixedRow {
  static constexpr std::uint32_t text_count = texts_before(shape, shape.width());
  static constexpr std::uint32_t word_count = shape.width() - text_count;

  GT_V2_INLINE constexpr Cell operator[](std::uint32_t column) const {
    if constexpr (text_count == 0) {
      return words[column];
    } else if constexpr (word_count == 0) {
      return texts[column].view();
    } else {
      return shape.is_text(column) ? Cell(texts[places[column]].view()) : words[places[column]];
    }
  }
  GT_V2_INLINE constexpr void set(std::uint32_t column, const Cell& value) {
    if constexpr (text_count == 0) {
      words[column] = value.word;
    } else if (shape.is_text(column)) {
      texts[places[column]] = String<text_capacity>(value.text);
    } else if constexpr (word_count > 0) {
      words[places[column]] = value.word;
    }
  }

  /// Whether none of the strings is too long.
  template <class Values>
  GT_V2_INLINE static constexpr bool can_hold(const Values& values) {
    for (std::uint32_t column = 0; text_count > 0 && column < shape.width(); ++column) {
      if (shape.is_text(column) && values[column].text.size() > text_capacity) return false;
    }
    return true;
  }

  /// Sets every column. It has no loop, since only then do compilers keep a draft in registers.
  template <class Values>
  GT_V2_INLINE constexpr void assign(const Values& values) {
    assign(values, std::make_integer_sequence<std::uint32_t, shape.width()>());
  }
  template <class Values, std::uint32_t... columns>
  GT_V2_INLINE constexpr void assign(const Values& values,
                                     std::integer_sequence<std::uint32_t, columns...> /*all*/) {
    (set(columns, values[columns]), ...);
  }

  /// Where each column is in `texts` or in `words`.
  static constexpr auto places = [] {
    std::array<std::uint32_t, shape.width()> all{};
    for (std::uint32_t column = 0; column < all.size(); ++column) {
      const std::uint32_t before = texts_before(shape, column);
      all[column] = shape.is_text(column) ? before : column - before;
    }
    return all;
  }();

  std::array<std::uint64_t, word_count> words{};
  std::array<Link, link_count> links{};
  std::array<String<text_capacity>, text_count> texts{};
};

/// Room for `most` rows. The caller makes sure that no string is longer than `text_capacity`.
template <const RowShape& own_shape, std::uint32_t most, std::size_t text_capacity>
class FixedStorage {
  using Link = std::conditional_t<(most < 0x10000), std::uint16_t, std::uint32_t>;

 public:
  static constexpr bool is_growing = false;

  class Selection {
   public:
    constexpr void push_back(std::uint32_t row) { rows_[size_++] = static_cast<Link>(row); }
    constexpr const Link* begin() const { return rows_.data(); }
    constexpr const Link* end() const { return begin() + size_; }

   private:
    friend FixedStorage;

    std::array<Link, most> rows_{};
    std::uint32_t size_ = 0;
  };

  /// Shell's sort, since std::sort is not constexpr in C++17.
  template <class Less>
  static constexpr void sort(Selection& selection, Less less) {
    auto& rows = selection.rows_;
    for (std::uint32_t gap = selection.size_; gap > 1;) {
      gap = (gap / 3) + 1;
      for (std::uint32_t i = gap; i < selection.size_; ++i) {
        const Link row = rows[i];
        std::uint32_t at = i;
        for (; at >= gap && less(row, rows[at - gap]); at -= gap) rows[at] = rows[at - gap];
        rows[at] = row;
      }
    }
  }

  static constexpr const RowShape& shape() { return own_shape; }
  static constexpr std::uint32_t capacity() { return most; }
  static constexpr std::uint32_t bucket_count() { return buckets; }

  GT_V2_INLINE constexpr Cell cell(std::uint32_t row, std::uint32_t column) const {
    return rows_[row][column];
  }
  template <class Values>
  GT_V2_INLINE constexpr void set_cells(std::uint32_t row, const Values& values) {
    rows_[row].assign(values);
  }

  GT_V2_INLINE constexpr std::uint32_t link(std::uint32_t row, std::uint32_t n) const {
    return rows_[row].links[n];
  }
  GT_V2_INLINE constexpr void set_link(std::uint32_t row, std::uint32_t n, std::uint32_t to) {
    rows_[row].links[n] = static_cast<Link>(to);
  }
  GT_V2_INLINE constexpr std::uint32_t slot(std::uint32_t table, std::uint32_t n) const {
    return slots_[(table * buckets) + n];
  }
  GT_V2_INLINE constexpr void set_slot(std::uint32_t table, std::uint32_t n, std::uint32_t to) {
    slots_[(table * buckets) + n] = static_cast<Link>(to);
  }

  GT_V2_INLINE constexpr std::uint32_t row_at(std::uint32_t position) const {
    return order_[position] ^ position;
  }
  GT_V2_INLINE constexpr std::uint32_t position_of(std::uint32_t row) const {
    return positions_[row] ^ row;
  }
  GT_V2_INLINE constexpr void release(std::uint32_t row, std::uint32_t last) {
    const std::uint32_t position = position_of(row);
    const std::uint32_t other = row_at(last);
    order_[position] = positions_[other] = static_cast<Link>(other ^ position);
    order_[last] = positions_[row] = static_cast<Link>(row ^ last);
  }

  constexpr void reset(std::uint32_t size) {
    if (size == 0) return;
    for (Link& each : slots_) each = 0;
  }

 private:
  static constexpr std::uint32_t buckets = fixed_bucket_count(most);

  using Stored = FixedRow<own_shape, text_capacity, Link, own_shape.link_count()>;

  /// Row 0 is never written.
  std::array<Stored, most + 1> rows_{};
  std::array<Link, std::size_t{buckets} * own_shape.table_count()> slots_{};
  /// The row at each position, and the position of each row. Each entry is the xor of the two, so
  /// that zeros are a valid start.
  std::array<Link, most + 1> order_{};
  std::array<Link, most + 1> positions_{};
};

template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity = 1>
using FixedRows = Rows<FixedStorage<shape, capacity, text_capacity>>;

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

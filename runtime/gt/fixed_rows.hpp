// The collections of a table monitor, which have their rows inside the object. They never allocate,
// can be copied as bytes, and work in constant expressions. See Note [Rows].
#ifndef GT_V2_FIXED_ROWS_HPP
#define GT_V2_FIXED_ROWS_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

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
  /// With most buckets empty, a search seldom takes a branch that the processor has not foreseen.
  static constexpr std::uint32_t bucket_count() { return buckets; }

  [[gnu::always_inline]] constexpr Cell cell(std::uint32_t row, std::uint32_t column) const {
    if constexpr (text_count > 0) {
      if (own_shape.is_text(column))
        return rows_[row].texts[texts_before(own_shape, column)].view();
    }
    if constexpr (word_count > 0) return rows_[row].words[column - texts_before(own_shape, column)];
    return {};
  }
  [[gnu::always_inline]] constexpr void set_cell(std::uint32_t row, std::uint32_t column,
                                                 const Cell& value) {
    const std::uint32_t texts = texts_before(own_shape, column);
    if constexpr (text_count > 0) {
      if (own_shape.is_text(column)) rows_[row].texts[texts] = String<text_capacity>(value.text);
    }
    if constexpr (word_count > 0) {
      if (!own_shape.is_text(column)) rows_[row].words[column - texts] = value.word;
    }
  }
  constexpr void drop_cell(std::uint32_t /*row*/, std::uint32_t /*column*/) {}

  constexpr std::uint32_t link(std::uint32_t row, std::uint32_t n) const {
    return rows_[row].links[n];
  }
  constexpr void set_link(std::uint32_t row, std::uint32_t n, std::uint32_t to) {
    rows_[row].links[n] = static_cast<Link>(to);
  }
  constexpr std::uint32_t slot(std::uint32_t table, std::uint32_t n) const {
    return slots_[(table * buckets) + n];
  }
  constexpr void set_slot(std::uint32_t table, std::uint32_t n, std::uint32_t to) {
    slots_[(table * buckets) + n] = static_cast<Link>(to);
  }

  constexpr void copy_row(std::uint32_t from, std::uint32_t to) { rows_[to] = rows_[from]; }
  constexpr void reset(std::uint32_t size) {
    if (size == 0) return;
    for (Link& each : slots_) each = 0;
  }

 private:
  static constexpr std::uint32_t buckets = 8 * most;
  static constexpr std::uint32_t text_count = texts_before(own_shape, own_shape.width());
  static constexpr std::uint32_t word_count = own_shape.width() - text_count;

  struct Stored {
    std::array<std::uint64_t, word_count> words{};
    std::array<Link, own_shape.link_count()> links{};
    std::array<String<text_capacity>, text_count> texts{};
  };

  /// Row 0 is never written.
  std::array<Stored, most + 1> rows_{};
  std::array<Link, std::size_t{buckets} * own_shape.table_count()> slots_{};
};

template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity = 1>
using FixedRows = Rows<FixedStorage<shape, capacity, text_capacity>>;

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

// How the conditions of a generated header read collections, in either engine: the arrays of an
// event, quantifiers, loops and constant tables. None of this allocates for an event's arrays.
#ifndef GT_V2_QUERIES_HPP
#define GT_V2_QUERIES_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "runtime/gt/rows.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// The number of a row, from 1. It is 0 for none.
using Row = std::uint32_t;

/// An entry of a constant table, or 0 if there is none: a restored state may hold any number.
template <std::size_t count>
constexpr std::int64_t entry_of(const std::int64_t (&entries)[count], std::int64_t position) {
  return static_cast<std::uint64_t>(position) < count ? entries[position] : 0;
}

/// An array that an event carries, or its receivers. It refers to the caller's items, and not to
/// the Event.
class EventArray {
 public:
  constexpr EventArray() = default;
  constexpr explicit EventArray(const Value& array) : array_(array) { note_order(); }
  /// The receivers of an event.
  constexpr EventArray(View<std::string_view> names, std::string_view one_more)
      : array_(names), one_more_(one_more), has_names_(true) {
    note_order();
  }

  constexpr Row last() const {
    return static_cast<Row>(array_.size()) + (one_more_.empty() ? 0U : 1U);
  }
  constexpr Value operator[](Row row) const {
    if (row == 0) return {};
    return row <= array_.size() ? array_.item(row - 1) : Value(one_more_);
  }
  /// An empty name is no receiver.
  constexpr bool has(Row row) const { return !has_names_ || !(*this)[row].string().empty(); }
  constexpr bool is_sorted() const { return is_sorted_; }

 private:
  constexpr void note_order() {
    for (Row row = 1; row < last() && is_sorted_; ++row) {
      const Value a = (*this)[row];
      const Value b = (*this)[row + 1];
      is_sorted_ = a.type() == b.type() ? !(b < a) : a.floating() < b.floating();
    }
  }

  Value array_;
  std::string_view one_more_;
  bool has_names_ = false;
  bool is_sorted_ = true;
};

/// Reads an EventArray as a set or a list of one column, with the calls of Rows. A set may repeat
/// its items, and there is no room to sort them in. So counting them and looping over them take
/// quadratic time, unless they are sorted already.
template <RowShape::Kind kind, char type>
class EventItems {
 public:
  constexpr explicit EventItems(const EventArray& array) : array_(array) {}

  constexpr std::array<Cell, 1> operator[](Row row) const {
    const Value item = array_[row];
    if (type == 's') return cells(item.string());
    return type == 'f' ? cells(item.floating()) : cells(item.integer());
  }

  constexpr std::uint32_t size() const {
    if (kind == RowShape::list) return array_.last();
    std::uint32_t count = 0;
    for (Row row = 1; row <= array_.last(); ++row)
      count += array_.has(row) && !is_repeat(row) ? 1U : 0U;
    return count;
  }
  constexpr Row first() const { return array_.last() == 0 ? 0 : 1; }
  constexpr Row last() const { return array_.last(); }

  template <class Key>
  constexpr bool contains(const Key& key) const {
    return any_of([&](Row row) { return holds(row, key[0]); });
  }

  /// This visits the repeats of a set too.
  template <class Test>
  constexpr bool any_of(Test test) const {
    for (Row row = 1; row <= array_.last(); ++row) {
      if (array_.has(row) && test(row)) return true;
    }
    return false;
  }
  template <class Key, class Test>
  constexpr bool any_of(std::uint32_t /*index*/, const Key& key, Test test) const {
    return any_of([&](Row row) { return holds(row, key[0]) && test(row); });
  }

  /// Whether a set has the same item in an earlier row.
  constexpr bool is_repeat(Row row) const {
    if (kind == RowShape::list) return false;
    for (Row earlier = row - 1; earlier != 0; --earlier) {
      if (holds(earlier, (*this)[row][0])) return true;
      if (array_.is_sorted()) break;
    }
    return false;
  }

  /// The row that a loop visits after `row`, or first if that is 0.
  constexpr Row after(Row row) const {
    const auto is_below = [&](Row a, Row b) { return is_less(type, (*this)[a][0], (*this)[b][0]); };
    const bool is_in_order = kind == RowShape::list || array_.is_sorted();
    Row least = 0;
    for (Row next = is_in_order ? row + 1 : 1; next <= array_.last(); ++next) {
      if (!array_.has(next) || (kind == RowShape::set && row != 0 && !is_below(row, next)))
        continue;
      if (is_in_order) return next;
      if (least == 0 || is_below(next, least)) least = next;
    }
    return least;
  }

  template <class Other>
  constexpr bool equals(const Other& other) const {
    if (kind == RowShape::set) {
      return !any_of([&](Row row) { return !other.contains((*this)[row]); }) &&
             size() == other.size();
    }
    Row own = 0;
    return size() == other.size() &&
           !other.any_of([&](Row row) { return !holds(++own, other[row][0]); });
  }

  constexpr bool holds(Row row, const Cell& cell) const {
    return type == 's' ? (*this)[row][0].text == cell.text : (*this)[row][0].word == cell.word;
  }

 private:
  const EventArray& array_;
};

template <class Source>
inline constexpr bool is_of_event = false;
template <RowShape::Kind kind, char type>
inline constexpr bool is_of_event<EventItems<kind, type>> = true;

/// The rows that a quantifier or a loop visits: all, or those that an index has for some values.
template <class Source, std::size_t width = 1>
class Search {
 public:
  constexpr Search(CheckedArithmetic& checked, const Source& rows)
      : checked_(checked), rows_(rows) {}

  /// If one of the `fixed()` values overflows, all rows are visited, and the condition tells
  /// whether that matters.
  template <class Fixed>
  GT_V2_INLINE constexpr Search(CheckedArithmetic& checked, const Source& rows, std::uint32_t index,
                                Fixed fixed)
      : checked_(checked), rows_(rows), index_(index) {
    const CheckedArithmetic before = checked;
    values_ = fixed();
    is_indexed_ = !checked.overflowed();
    checked = before;
  }

  /// An overflow counts only if no row passes without one, so the order of the rows does not
  /// matter.
  template <class Test>
  constexpr bool exists(Test test) const {
    const CheckedArithmetic before = checked_;
    CheckedArithmetic worst = before;
    const bool is_found = any_of([&](Row row) {
      const bool passes = test(row);
      if (!checked_.overflowed()) return passes;
      worst = checked_;
      checked_ = before;
      return false;
    });
    if (!is_found) checked_ = worst;
    return is_found;
  }

  template <class Test>
  constexpr std::int64_t count(Test test) const {
    std::int64_t found = 0;
    any_of([&](Row row) {
      bool passes = test(row);
      if constexpr (is_of_event<Source>) passes = passes && !rows_.is_repeat(row);
      found += passes ? 1 : 0;
      return false;
    });
    return found;
  }

  /// Calls `body` with each row that passes: a list's in its order, and others in ascending order.
  template <class Test, class Body>
  constexpr void for_each(Test test, Body body) const {
    if constexpr (is_of_event<Source>) {
      for (Row row = rows_.after(0); row != 0; row = rows_.after(row)) {
        if ((!is_indexed_ || rows_.holds(row, values_[0])) && test(row)) body(row);
      }
    } else if (!rows_.empty()) {
      for (const Row row : is_indexed_ ? rows_.select(index_, values_, test) : rows_.select(test))
        body(row);
    }
  }

 private:
  template <class Test>
  GT_V2_INLINE constexpr bool any_of(Test test) const {
    return is_indexed_ ? rows_.any_of(index_, values_, test) : rows_.any_of(test);
  }

  CheckedArithmetic& checked_;
  const Source& rows_;
  bool is_indexed_ = false;
  std::uint32_t index_ = 0;
  std::array<Cell, width> values_{};
};

template <class Source>
constexpr Search<Source> among(CheckedArithmetic& checked, const Source& rows) {
  return {checked, rows};
}

template <class Source, class Fixed>
GT_V2_INLINE constexpr auto among(CheckedArithmetic& checked, const Source& rows,
                                  std::uint32_t index, Fixed fixed) {
  return Search<Source, std::tuple_size<decltype(fixed())>::value>(checked, rows, index, fixed);
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

// The types in which `Monitor::vars()` shows a protocol's sets, maps and lists. They are read-only.
// An element, a key or a value is a bool, an int64_t, a double, a string_view or a tuple of those.
#ifndef GT_V2_COLLECTION_VIEWS_HPP
#define GT_V2_COLLECTION_VIEWS_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "runtime/gt/rows.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// Converts between an item, as a caller sees it, and the columns of a row from `first` on.
template <class Item>
struct Columns {
  static constexpr std::uint32_t count = 1;

  template <class Cells>
  static constexpr Item read(const Cells& row, std::uint32_t first) {
    if constexpr (std::is_same_v<Item, bool>) return row[first].boolean();
    if constexpr (std::is_same_v<Item, std::int64_t>) return row[first].integer();
    if constexpr (std::is_same_v<Item, double>) return row[first].floating();
    if constexpr (std::is_same_v<Item, std::string_view>) return row[first].string();
  }
  static constexpr auto cells_of(const Item& item) { return cells(item); }
};

template <class... Scalars>
struct Columns<std::tuple<Scalars...>> {
  static constexpr std::uint32_t count = sizeof...(Scalars);

  template <class Cells>
  static constexpr std::tuple<Scalars...> read(const Cells& row, std::uint32_t first) {
    return read(row, first, std::index_sequence_for<Scalars...>());
  }
  template <class Cells, std::size_t... offsets>
  static constexpr std::tuple<Scalars...> read(const Cells& row, std::uint32_t first,
                                               std::index_sequence<offsets...> /*all*/) {
    return {Columns<Scalars>::read(row, first + static_cast<std::uint32_t>(offsets))...};
  }
  static constexpr auto cells_of(const std::tuple<Scalars...>& item) {
    return std::apply(cells<Scalars...>, item);
  }
};

template <class Key, class Mapped>
struct Columns<std::pair<Key, Mapped>> {
  template <class Cells>
  static constexpr std::pair<Key, Mapped> read(const Cells& row, std::uint32_t first) {
    return {Columns<Key>::read(row, first),
            Columns<Mapped>::read(row, first + Columns<Key>::count)};
  }
};

/// What the three types have in common. `Held` is the rows themselves in a table monitor. In a lazy
/// one it shares them, and gives them with `get()`.
template <class Item, class Key, class Held>
class CollectionView {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Item;

    constexpr Iterator() = default;
    constexpr Iterator(const CollectionView* view, std::uint32_t row) : view_(view), row_(row) {}

    constexpr Item operator*() const { return view_->item_at(row_); }
    constexpr Iterator& operator++() {
      row_ = view_->rows().after(row_);
      return *this;
    }
    constexpr Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr bool operator==(const Iterator& other) const { return row_ == other.row_; }
    constexpr bool operator!=(const Iterator& other) const { return row_ != other.row_; }

   private:
    const CollectionView* view_ = nullptr;
    std::uint32_t row_ = 0;
  };

  constexpr CollectionView() = default;
  constexpr explicit CollectionView(Held held) : held_(std::move(held)) {}

  constexpr std::size_t size() const { return rows().size(); }
  constexpr bool empty() const { return rows().empty(); }
  constexpr bool contains(const Key& key) const { return row_of(key) != 0; }

  constexpr Iterator begin() const { return {this, empty() ? 0 : rows().after(0)}; }
  constexpr Iterator end() const { return {this, 0}; }

  /// For the monitor's own code.
  friend constexpr const Held& rows_of(const CollectionView& view) { return view.held_; }
  friend constexpr Held& rows_of(CollectionView& view) { return view.held_; }

 protected:
  constexpr const auto& rows() const { return rows_in(held_); }
  constexpr std::uint32_t row_of(const Key& key) const {
    return rows().find(Columns<Key>::cells_of(key));
  }
  constexpr Item item_at(std::uint32_t row) const { return Columns<Item>::read(rows()[row], 0); }

 private:
  template <class Storage>
  static constexpr const Rows<Storage>& rows_in(const Rows<Storage>& own) {
    return own;  // NOLINT(bugprone-return-const-ref-from-parameter): it is given no temporary
  }
  template <class Sharer>
  static constexpr auto rows_in(const Sharer& sharer) -> decltype(sharer.get()) {
    return sharer.get();
  }

  Held held_{};
};

}  // namespace detail

/// A range of elements in no particular order, with `size()`, `empty()` and `contains(element)`.
template <class Element, class Held>
class Set : public detail::CollectionView<Element, Element, Held> {
 public:
  using detail::CollectionView<Element, Element, Held>::CollectionView;
};

/// The same, in the order of the list.
template <class Element, class Held>
class List : public detail::CollectionView<Element, Element, Held> {
 public:
  using detail::CollectionView<Element, Element, Held>::CollectionView;

  /// The first and the last element, which are zero if the list is empty.
  constexpr Element front() const { return this->item_at(this->rows().first()); }
  constexpr Element back() const { return this->item_at(this->rows().last()); }
};

/// A range of pairs of a key and its value in no particular order, with `size()`, `empty()` and
/// `contains(key)`.
template <class Key, class Mapped, class Held>
class Map : public detail::CollectionView<std::pair<Key, Mapped>, Key, Held> {
 public:
  using detail::CollectionView<std::pair<Key, Mapped>, Key, Held>::CollectionView;

  /// The value of a key, or nothing.
  constexpr std::optional<Mapped> get(const Key& key) const {
    const std::uint32_t row = this->row_of(key);
    if (row == 0) return std::nullopt;
    return this->item_at(row).second;
  }
};

}  // namespace v2
}  // namespace gt

#endif

// The container of every set, map and list, in both engines and in gtc itself.
#ifndef GT_V2_ROWS_HPP
#define GT_V2_ROWS_HPP

#include <cstdint>
#include <utility>

#include "runtime/gt/cells.hpp"
#include "runtime/gt/invariant.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Rows]
//
// The rows are numbered from 1. Those in use have the *positions* from 1 to the size, and the last
// takes the position of one that is removed. In growing storage a row's number is its position, so
// that the memory can shrink. In fixed storage rows never move, which is faster.
// Row 0 stands for none, and reads as zeros. Each row has a few *links*, which are numbers
// of other rows, and there are a few *tables* of such numbers.
//
// An *index* finds the rows that have given values in some columns. Those rows are a *group*: a
// doubly linked list in the order of their coming, whose last row has no `next` and is the `prev`
// of its first. The first rows of the groups are in a hash table, with `chain` linking those of one
// bucket. The key of a set or a map is an index whose groups have one row, and so need only
// `chain`. The order of a list is an index on no column, which has one group.
//
// An ordered map has each row in one of two places. A row that comes after all those of the *queue*
// joins that at its end, as nearly all timers do. The queue is a doubly linked list, with the last
// two links of a row. Any other row goes to a binary heap in the last table. Its `earlier` link is
// then its own number, and its `later` link is its place in the heap.
//
// So an operation on one row takes constant time on average, or logarithmic in that heap. The
// memory belongs to a *storage*, which is FixedStorage or GrowingStorage. A storage has:
//
//   shape(), capacity(), bucket_count()     each table has that many slots, and at least `capacity`
//   cell(row, column)
//   link(row, n), set_link(...)
//   slot(table, n), set_slot(...)
//   row_at(position), position_of(row)
//   reset(size)                             forgets all rows
//   Selection, sort(selection, less)        a vector of row numbers
//   is_growing
//
// Fixed storage also has set_cells(row, values), and release(row, last), which swaps a row to the
// last position. Growing storage has set_cell and drop_cell; copy_row(from, to), which copies the
// links too; resize(capacity, size), which empties the tables; and tidy(size), which may move the
// strings.

/// Reading a collection never changes it. A change invalidates all row numbers and strings that
/// were read from it, so the cells that are passed to one must not refer to such strings.
template <class Storage>
class Rows {
 public:
  using Row = std::uint32_t;

  /// The cells of one row.
  struct Cells {
    GT_V2_INLINE constexpr Cell operator[](std::uint32_t column) const {
      return storage->cell(row, column);
    }

    const Storage* storage;
    Row row;
  };

  constexpr Rows() = default;
  constexpr explicit Rows(Storage storage) : storage_(std::move(storage)) {}

  GT_V2_INLINE constexpr const RowShape& shape() const { return storage_.shape(); }
  constexpr std::uint32_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  /// Only growing storage keeps this. Equal collections have equal hashes.
  constexpr std::uint64_t hash() const { return hash_; }
  constexpr Cells operator[](Row row) const { return {&storage_, row}; }

  /// The first row that has these key columns, or 0.
  template <class Key>
  GT_V2_INLINE constexpr Row find(const Key& key) const {
    if (Storage::is_growing && empty()) return 0;
    const ColumnMask columns = shape().key_mask();
    if (shape().kind != RowShape::list) return group_of(0, key);
    if (shape().index_count > 1 && shape().indexes[1] == columns) return group_of(1, key);
    Row row = first();
    while (row != 0 && !agree(shape(), columns, (*this)[row], key)) row = next(0, row);
    return row;
  }
  template <class Key>
  GT_V2_INLINE constexpr bool contains(const Key& key) const {
    return find(key) != 0;
  }

  /// The first row of a list, or the least of an ordered map.
  GT_V2_INLINE constexpr Row first() const {
    if (empty()) return 0;
    if (!shape().is_ordered) return group_of(0, (*this)[0]);
    const bool is_queued =
        heap_size_ == 0 || (queue_first_ != 0 && comes_before(queue_first_, in_heap(1)));
    return is_queued ? queue_first_ : in_heap(1);
  }
  /// The last row of a list.
  constexpr Row last() const { return empty() ? 0 : prev(0, first()); }
  /// The neighbours of a row in a list, or 0. From 0 on, `after` gives each row of any collection.
  constexpr Row before(Row row) const { return is_first_of_group(0, row) ? 0 : prev(0, row); }
  constexpr Row after(Row row) const {
    if (shape().kind == RowShape::list) return row == 0 ? first() : next(0, row);
    const std::uint32_t position = storage_.position_of(row);
    return position < size_ ? storage_.row_at(position + 1) : 0;
  }
  /// The next row with the same key as `row`, or 0. A list must have its index on whole rows.
  constexpr Row find_after(Row row) const {
    return shape().kind == RowShape::list && shape().index_count > 1 ? next(1, row) : 0;
  }

  /// Calls `test(row)` until it is true, and returns whether it was. Only a list has an order.
  template <class Test>
  constexpr bool any_of(Test test) const {
    if (empty()) return false;
    if (shape().kind == RowShape::list) return any_of(0, (*this)[0], test);
    for (std::uint32_t position = 1; position <= size_; ++position) {
      if (test(storage_.row_at(position))) return true;
    }
    return false;
  }
  /// The same for the rows that agree with `values` in the columns of an index.
  template <class Values, class Test>
  constexpr bool any_of(std::uint32_t index, const Values& values, Test test) const {
    if (empty()) return false;
    for (Row row = group_of(index, values); row != 0; row = next(index, row)) {
      if (test(row)) return true;
    }
    return false;
  }

  /// The rows for which `test(row)` is true: a list's in its order, and others ascending by key.
  template <class Test>
  constexpr typename Storage::Selection select(Test test) const {
    return select_by([this](auto visit) { this->any_of(visit); }, test);
  }
  template <class Values, class Test>
  constexpr typename Storage::Selection select(std::uint32_t index, const Values& values,
                                               Test test) const {
    return select_by([&](auto visit) { this->any_of(index, values, visit); }, test);
  }

  /// Whether both have the same rows, and if they are lists, in the same order.
  template <class OtherStorage>
  constexpr bool equals(const Rows<OtherStorage>& other) const {
    if (size_ != other.size() || empty()) return size_ == other.size();
    if (Storage::is_growing && OtherStorage::is_growing && hash_ != other.hash()) return false;
    const bool is_list = shape().kind == RowShape::list;
    Row own = is_list ? first() : 0;
    return !other.any_of([&](Row row) {
      if (!is_list) own = find(other[row]);
      for (std::uint32_t column = 0; own != 0 && column < shape().width(); ++column) {
        if (!agree_in(shape(), column, (*this)[own], other[row])) return true;
      }
      if (own == 0) return true;
      own = next(0, own);
      return false;
    });
  }

  /// Whether a sparse map takes `values` to mean that their key has no row.
  template <class Values>
  GT_V2_INLINE constexpr bool is_blank(const Values& values) const {
    return detail::is_blank(shape(), values);
  }

  /// Adds a row to a set, at the end of a list, or to a map in place of its key's. Returns false,
  /// and changes nothing, if fixed storage has no room.
  template <class Values>
  GT_V2_INLINE constexpr bool add(const Values& values) {
    return put(shape().kind == RowShape::list ? 0 : find(values), values);
  }
  /// The same, for a caller that knows that `find(values)` is `found`. For a list, that must be 0.
  template <class Values>
  GT_V2_INLINE constexpr bool put(Row found, const Values& values) {
    if (is_blank(values)) {
      erase(found);
    } else if (found == 0) {
      return append(values);
    } else if (shape().kind == RowShape::map) {
      replace(found, values);
    }
    return true;
  }

  template <class Key>
  GT_V2_INLINE constexpr void remove(const Key& key) {
    erase(find(key));
  }
  constexpr void pop_first() { erase(first()); }
  constexpr void pop_last() { erase(last()); }

  /// Does nothing for row 0.
  GT_V2_INLINE constexpr void erase(Row row) {
    if (row == 0) return;
    GT_V2_ASSERT(storage_.position_of(row) <= size_ && "the row is in the collection");
    for (std::uint32_t index = 0; index < shape().index_count; ++index) leave(index, row);
    if (shape().is_ordered) leave_order(row);
    const std::uint32_t last_position = size_--;
    if constexpr (Storage::is_growing) {
      hash_ -= hash_of_row(row);
      for (std::uint32_t column = 0; column < shape().width(); ++column)
        storage_.drop_cell(row, column);
      if (last_position != row) move(last_position, row);
      if (storage_.capacity() > 16 && size_ < storage_.capacity() / 4)
        resize(storage_.capacity() / 2);
      storage_.tidy(size_);
    } else {
      storage_.release(row, last_position);
    }
  }

  constexpr void clear() {
    storage_.reset(size_);
    size_ = queue_first_ = queue_last_ = heap_size_ = 0;
    hash_ = 0;
  }

 private:
  GT_V2_INLINE constexpr Row chain(std::uint32_t index, Row row) const {
    return storage_.link(row, shape().first_link(index));
  }
  GT_V2_INLINE constexpr Row next(std::uint32_t index, Row row) const {
    return shape().is_unique(index) ? 0 : storage_.link(row, shape().first_link(index) + 1);
  }
  GT_V2_INLINE constexpr Row prev(std::uint32_t index, Row row) const {
    return storage_.link(row, shape().first_link(index) + 2);
  }
  GT_V2_INLINE constexpr void set_chain(std::uint32_t index, Row row, Row to) {
    storage_.set_link(row, shape().first_link(index), to);
  }
  GT_V2_INLINE constexpr void set_next(std::uint32_t index, Row row, Row to) {
    storage_.set_link(row, shape().first_link(index) + 1, to);
  }
  GT_V2_INLINE constexpr void set_prev(std::uint32_t index, Row row, Row to) {
    storage_.set_link(row, shape().first_link(index) + 2, to);
  }
  GT_V2_INLINE constexpr bool is_first_of_group(std::uint32_t index, Row row) const {
    return shape().is_unique(index) || next(index, prev(index, row)) != row;
  }

  template <class Values>
  GT_V2_INLINE constexpr std::uint32_t bucket_of(std::uint32_t index, const Values& values) const {
    // One product spreads a single number well enough for a table of bounded size, and saves time.
    if (!Storage::is_growing && shape().indexes[index] == 1 && !shape().is_text(0))
      return bucket_among(storage_.bucket_count(), values[0].word);
    return bucket_among(storage_.bucket_count(),
                        hash_columns(shape(), shape().indexes[index], values));
  }

  /// The first row of the group that `values` belong to, or 0.
  template <class Values>
  GT_V2_INLINE constexpr Row group_of(std::uint32_t index, const Values& values) const {
    Row row = storage_.slot(index, bucket_of(index, values));
    while (row != 0 && !agree(shape(), shape().indexes[index], (*this)[row], values))
      row = chain(index, row);
    return row;
  }

  GT_V2_INLINE constexpr void add_to_chain(std::uint32_t index, Row row) {
    const std::uint32_t bucket = bucket_of(index, (*this)[row]);
    set_chain(index, row, storage_.slot(index, bucket));
    storage_.set_slot(index, bucket, row);
  }

  /// Makes the slot or the link that leads to `row` lead to `other`.
  GT_V2_INLINE constexpr void redirect_chain(std::uint32_t index, Row row, Row other) {
    const std::uint32_t bucket = bucket_of(index, (*this)[row]);
    Row before = storage_.slot(index, bucket);
    if (before == row) {
      storage_.set_slot(index, bucket, other);
      return;
    }
    while (chain(index, before) != row) {
      before = chain(index, before);
      GT_V2_ASSERT(before != 0 && "the first row of a group is in the chain of its bucket");
    }
    set_chain(index, before, other);
  }

  /// Puts a row at the end of its group.
  GT_V2_INLINE constexpr void join(std::uint32_t index, Row row) {
    const Row head = shape().is_unique(index) ? 0 : group_of(index, (*this)[row]);
    if (head == 0) add_to_chain(index, row);
    if (shape().is_unique(index)) return;
    set_next(index, row, 0);
    set_prev(index, row, head == 0 ? row : prev(index, head));
    if (head == 0) return;
    set_next(index, prev(index, head), row);
    set_prev(index, head, row);
  }

  /// Takes a row out of its group.
  GT_V2_INLINE constexpr void leave(std::uint32_t index, Row row) {
    const Row after = next(index, row);
    if (!is_first_of_group(index, row)) {
      set_next(index, prev(index, row), after);
      set_prev(index, after != 0 ? after : group_of(index, (*this)[row]), prev(index, row));
    } else if (after == 0) {
      redirect_chain(index, row, chain(index, row));
    } else {
      set_chain(index, after, chain(index, row));
      set_prev(index, after, prev(index, row));
      redirect_chain(index, row, after);
    }
  }

  /// Gives a row the number of one that has been removed.
  GT_V2_INLINE constexpr void move(Row from, Row to) {
    storage_.copy_row(from, to);
    for (std::uint32_t index = 0; index < shape().index_count; ++index) {
      if (is_first_of_group(index, from)) {
        redirect_chain(index, from, to);
      } else {
        set_next(index, prev(index, from), to);
      }
      if (shape().is_unique(index)) continue;
      const Row after = next(index, from);
      set_prev(index, after != 0 ? after : group_of(index, (*this)[to]), to);
    }
    if (shape().is_ordered && earlier(to) == from) {
      set_earlier(to, to);
      set_place(to, later(to));
    } else if (shape().is_ordered) {
      link_in_queue(earlier(to), to);
      link_in_queue(to, later(to));
    }
  }

  template <class Values>
  GT_V2_INLINE constexpr bool append(const Values& values) {
    if constexpr (Storage::is_growing) {
      if (size_ == storage_.capacity()) resize(size_ == 0 ? 1 : std::uint64_t{2} * size_);
    } else if (size_ == storage_.capacity()) {
      return false;
    }
    const Row row = storage_.row_at(++size_);
    if constexpr (Storage::is_growing) {
      for (std::uint32_t column = 0; column < shape().width(); ++column)
        storage_.set_cell(row, column, values[column]);
    } else {
      storage_.set_cells(row, values);
    }
    for (std::uint32_t index = 0; index < shape().index_count; ++index) join(index, row);
    if (shape().is_ordered) join_order(row);
    if constexpr (Storage::is_growing) hash_ += hash_of_row(row);
    return true;
  }

  /// Gives the row of a map other values.
  template <class Values>
  GT_V2_INLINE constexpr void replace(Row row, const Values& values) {
    const ColumnMask key = shape().key_mask();
    for (std::uint32_t index = 1; index < shape().index_count; ++index) {
      if ((shape().indexes[index] & ~key) != 0) leave(index, row);
    }
    if constexpr (Storage::is_growing) hash_ -= hash_of_row(row);
    if constexpr (Storage::is_growing) {
      for (std::uint32_t column = shape().key_columns; column < shape().width(); ++column) {
        storage_.drop_cell(row, column);
        storage_.set_cell(row, column, values[column]);
      }
    } else {
      storage_.set_cells(row, values);
    }
    for (std::uint32_t index = 1; index < shape().index_count; ++index) {
      if ((shape().indexes[index] & ~key) != 0) join(index, row);
    }
    if (shape().is_ordered) {
      leave_order(row);
      join_order(row);
    }
    if constexpr (Storage::is_growing) {
      hash_ += hash_of_row(row);
      storage_.tidy(size_);
    }
  }

  void resize(std::uint64_t capacity) {
    storage_.resize(capacity, size_);
    for (Row row = 1; row <= size_; ++row) {
      for (std::uint32_t index = 0; index < shape().index_count; ++index) {
        if (is_first_of_group(index, row)) add_to_chain(index, row);
      }
      if (shape().is_ordered && earlier(row) == row) set_place(row, later(row));
    }
  }

  constexpr std::uint64_t hash_of_row(Row row) const {
    std::uint64_t result = 1;
    for (std::uint32_t column = 0; column < shape().width(); ++column)
      result = hash_column(shape(), result, (*this)[row], column);
    return hash_word(result, 0);
  }

  constexpr bool has_lower_key(Row a, Row b) const {
    for (std::uint32_t column = 0; column < shape().key_columns; ++column) {
      if (!agree_in(shape(), column, (*this)[a], (*this)[b]))
        return is_less(shape().types[column], (*this)[a][column], (*this)[b][column]);
    }
    return false;
  }

  template <class Search, class Test>
  constexpr typename Storage::Selection select_by(Search search, Test& test) const {
    typename Storage::Selection rows{};
    search([&](Row row) {
      if (test(row)) rows.push_back(row);
      return false;
    });
    if (!empty() && shape().kind != RowShape::list)
      Storage::sort(rows, [this](Row a, Row b) { return has_lower_key(a, b); });
    return rows;
  }

  // The queue and the heap of an ordered map. The places in the heap are numbered from 1.

  GT_V2_INLINE constexpr Row earlier(Row row) const {
    return storage_.link(row, shape().link_count() - 2);
  }
  GT_V2_INLINE constexpr Row later(Row row) const {
    return storage_.link(row, shape().link_count() - 1);
  }
  GT_V2_INLINE constexpr void set_earlier(Row row, Row to) {
    storage_.set_link(row, shape().link_count() - 2, to);
  }
  GT_V2_INLINE constexpr void set_later(Row row, Row to) {
    storage_.set_link(row, shape().link_count() - 1, to);
  }

  /// Makes two rows neighbours. Row 0 stands for either end of the queue.
  GT_V2_INLINE constexpr void link_in_queue(Row a, Row b) {
    if (a == 0) queue_first_ = b;
    if (a != 0) set_later(a, b);
    if (b == 0) queue_last_ = a;
    if (b != 0) set_earlier(b, a);
  }
  GT_V2_INLINE constexpr void join_order(Row row) {
    if (queue_last_ == 0 || comes_before(queue_last_, row)) {
      link_in_queue(queue_last_, row);
      link_in_queue(row, 0);
    } else {
      set_earlier(row, row);
      sift(row, ++heap_size_);
    }
  }
  GT_V2_INLINE constexpr void leave_order(Row row) {
    if (earlier(row) != row) return link_in_queue(earlier(row), later(row));
    const Row bottom = in_heap(heap_size_--);
    if (bottom != row) sift(bottom, later(row));
  }

  GT_V2_INLINE constexpr Row in_heap(std::uint32_t at) const {
    return storage_.slot(shape().index_count, at - 1);
  }
  GT_V2_INLINE constexpr void set_place(Row row, std::uint32_t at) {
    set_later(row, at);
    storage_.set_slot(shape().index_count, at - 1, row);
  }
  GT_V2_INLINE constexpr bool comes_before(Row a, Row b) const {
    const std::int64_t of_a = (*this)[a][shape().key_columns].integer();
    const std::int64_t of_b = (*this)[b][shape().key_columns].integer();
    return of_a != of_b ? of_a < of_b : has_lower_key(a, b);
  }

  /// Puts `row` into the heap, given that the place `at` is free.
  [[gnu::noinline]] constexpr void sift(Row row, std::uint32_t at) {
    for (; at > 1 && comes_before(row, in_heap(at / 2)); at /= 2) set_place(in_heap(at / 2), at);
    while (at <= heap_size_ / 2) {
      std::uint32_t child = 2 * at;
      if (child < heap_size_ && comes_before(in_heap(child + 1), in_heap(child))) ++child;
      if (!comes_before(in_heap(child), row)) break;
      set_place(in_heap(child), at);
      at = child;
    }
    set_place(row, at);
  }

  Storage storage_;
  std::uint32_t size_ = 0;
  Row queue_first_ = 0;
  Row queue_last_ = 0;
  std::uint32_t heap_size_ = 0;
  /// The sum of the hashes of the rows.
  std::uint64_t hash_ = 0;
};

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

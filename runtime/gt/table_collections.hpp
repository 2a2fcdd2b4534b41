// What the table engine needs only for a protocol with keys or collections: changing them all at
// once or not at all, the reason for a refusal, and saved states in format 4.
#ifndef GT_V2_TABLE_COLLECTIONS_HPP
#define GT_V2_TABLE_COLLECTIONS_HPP

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/gt/fixed_rows.hpp"
#include "runtime/gt/saved.hpp"
#include "runtime/gt/table_data.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Drafts]
//
// An action reads all its values before it has any effect, and has none if a collection would not
// fit. So it makes its changes to a *draft*, which refers to the collection and holds only the
// difference: the rows that go and the rows that come. When every draft fits, the action commits
// them. To test an action is to leave that last part out.
//
// A draft is on the stack, and gtc sizes it by the changes that the action can make. It has its own
// copy of each string that it adds, since the original may be in a collection that is changed
// first.

/// The draft of an action that makes one change to a collection, or several to one key of a set or
/// a map. Only the last of those counts.
template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity>
class SingleDraft {
 public:
  using Target = FixedRows<shape, capacity, text_capacity>;

  constexpr explicit SingleDraft(const Target& rows) : rows_(rows) {}

  /// `found` is the row that has the same key, or 0. For a list it is always 0.
  template <class Values>
  GT_V2_INLINE constexpr void put(std::uint32_t found, const Values& values) {
    if (rows_.is_blank(values)) return erase(found);
    kind_ = Kind::put;
    found_ = found;
    fits_ =
        (rows_.size() < capacity || found != 0) && FixedRow<shape, text_capacity>::can_hold(values);
    added_.assign(values);
  }
  constexpr void erase(std::uint32_t found) {
    kind_ = Kind::erase;
    found_ = found;
    fits_ = true;
  }
  constexpr void pop_first() { erase(rows_.first()); }
  constexpr void pop_last() { erase(rows_.last()); }
  constexpr void clear() { kind_ = Kind::clear; }

  constexpr bool fits() const { return fits_; }

  GT_V2_INLINE constexpr void commit(Target& rows) const {
    GT_V2_ASSERT(&rows == &rows_ && fits_ && "a draft that fits is committed to its collection");
    if (kind_ == Kind::put) rows.put(found_, added_);
    if (kind_ == Kind::erase) rows.erase(found_);
    if (kind_ == Kind::clear) rows.clear();
  }

 private:
  enum class Kind : std::uint8_t { erase, put, clear };

  const Target& rows_;
  /// Erasing row 0 does nothing.
  Kind kind_ = Kind::erase;
  std::uint32_t found_ = 0;
  bool fits_ = true;
  FixedRow<shape, text_capacity> added_{};
};

/// A set of at most `most` row numbers up to `capacity`. A few are a list, so that they cost the
/// same in a collection of any size. More are a bit for each row.
template <std::uint32_t capacity, std::uint32_t most>
class RowSet {
 public:
  constexpr std::uint32_t size() const { return size_; }

  constexpr bool contains(std::uint32_t row) const {
    if (!is_list) return ((words_[row / 32] >> (row % 32)) & 1U) != 0;
    // NOLINTNEXTLINE(readability-use-anyofallof): that is not constexpr in C++17
    for (const std::uint32_t each : words_) {
      if (each == row) return true;
    }
    return false;
  }

  constexpr void insert(std::uint32_t row) {
    GT_V2_ASSERT(size_ < most && !contains(row) && "gtc has counted the rows that can go");
    words_[is_list ? size_ : row / 32] |= is_list ? row : std::uint32_t{1} << (row % 32);
    ++size_;
  }

  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (std::uint32_t i = 0; i < words_.size(); ++i) {
      for (std::uint32_t word = words_[i]; word != 0; word = is_list ? 0 : word & (word - 1))
        visit(is_list ? word : (32 * i) + static_cast<std::uint32_t>(__builtin_ctzl(word)));
    }
  }

 private:
  static constexpr bool is_list = most <= 8;

  std::array<std::uint32_t, is_list ? most + 1 : (capacity / 32) + 1> words_{};
  std::uint32_t size_ = 0;
};

/// The draft of any action. It has room for `adds` new rows, and `removals` of the old ones can go.
/// To give the key of a map another value is one of each.
template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity,
          std::uint32_t adds, std::uint32_t removals>
class Draft {
 public:
  using Target = FixedRows<shape, capacity, text_capacity>;

  constexpr explicit Draft(const Target& rows) : rows_(rows) {}

  template <class Values>
  constexpr void add(const Values& values) {
    if (rows_.is_blank(values)) return remove(values);
    const std::uint32_t old = shape.kind == RowShape::list ? 0 : find_kept(values);
    if (old != 0 && shape.kind == RowShape::set) return;
    if (old != 0) removed_.insert(old);
    fits_ = fits_ && FixedRow<shape, text_capacity>::can_hold(values) && added_.add(values);
  }

  template <class Key>
  constexpr void remove(const Key& key) {
    if (!drop(find_kept(key))) added_.remove(key);
  }

  constexpr void pop_first() {
    std::uint32_t row = is_cleared_ ? 0 : rows_.first();
    while (row != 0 && removed_.contains(row)) row = rows_.after(row);
    if (!drop(row)) added_.pop_first();
  }

  constexpr void pop_last() {
    if (!added_.empty()) return added_.pop_last();
    std::uint32_t row = is_cleared_ ? 0 : rows_.last();
    while (row != 0 && removed_.contains(row)) row = rows_.before(row);
    drop(row);
  }

  constexpr void clear() {
    is_cleared_ = true;
    added_.clear();
  }

  constexpr bool fits() const {
    return fits_ && (is_cleared_ ? 0 : rows_.size() - removed_.size()) + added_.size() <= capacity;
  }

  constexpr void commit(Target& rows) const {
    GT_V2_ASSERT(&rows == &rows_ && fits() && "a draft that fits is committed to its collection");
    if (is_cleared_) {
      rows.clear();
    } else {
      // In fixed storage, erasing a row leaves the numbers of the others as they are.
      removed_.for_each([&](std::uint32_t row) { rows.erase(row); });
    }
    added_.any_of([&](std::uint32_t row) { return !rows.put(0, added_[row]); });
  }

 private:
  /// The first old row with this key that has not been removed, or 0.
  template <class Key>
  constexpr std::uint32_t find_kept(const Key& key) const {
    std::uint32_t row = is_cleared_ ? 0 : rows_.find(key);
    while (row != 0 && removed_.contains(row)) row = rows_.find_after(row);
    return row;
  }

  constexpr bool drop(std::uint32_t row) {
    if (row != 0) removed_.insert(row);
    return row != 0;
  }

  const Target& rows_;
  bool is_cleared_ = false;
  bool fits_ = true;
  RowSet<capacity, removals> removed_;
  FixedRows<shape, (adds > 0 ? adds : 1), text_capacity> added_;
};

template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity>
constexpr auto single_draft(const FixedRows<shape, capacity, text_capacity>& rows) {
  return SingleDraft<shape, capacity, text_capacity>(rows);
}

template <std::uint32_t adds, std::uint32_t removals, const RowShape& shape, std::uint32_t capacity,
          std::size_t text_capacity>
constexpr auto draft(const FixedRows<shape, capacity, text_capacity>& rows) {
  return Draft<shape, capacity, text_capacity, adds, removals>(rows);
}

/// A row of the table, and the action with which it takes the events of a symbol.
struct ActionRow {
  std::uint32_t symbol;
  std::uint32_t row;
  std::uint32_t action;
};

/// The state of a branch is data to the table, so a step that the branch does not have is at first
/// refused for its condition. This corrects such a `verdict`. `rows` are sorted by symbol.
/// `fails(action, tests_locks)` tries only the part of an action which asks whether the branch has
/// the step next, and perhaps whether its constraints let it.
template <class Table, std::size_t count, class Fails>
constexpr Verdict branch_verdict(const Table& table, const ActionRow (&rows)[count],
                                 std::uint32_t state, std::uint32_t symbol, Verdict verdict,
                                 Fails fails) {
  std::size_t at = 0;
  for (std::size_t end = count; at < end;) {
    const std::size_t middle = at + ((end - at) / 2);
    if (rows[middle].symbol < symbol) {
      at = middle + 1;
    } else {
      end = middle;
    }
  }
  Verdict corrected{Reason::unexpected};
  for (; at < count && rows[at].symbol == symbol; ++at) {
    if (table.target(state, rows[at].row) == table.state_count || fails(rows[at].action, false))
      continue;
    if (!fails(rows[at].action, true)) return verdict;
    corrected = {Reason::locked};
  }
  return corrected;
}

// Note [Saved collections]
//
// Format 4 starts with the same 16 bytes as format 1. Then come a checksum of all the other bytes,
// the values as a ValueSaver writes them, and the timers. A collection is its size, and then as
// many rows as it has room for: a list's in its order, others in ascending order, and then rows of
// zeros. So equal states have equal bytes, whatever events led to them.
inline constexpr std::uint8_t collections_format = 4;
inline constexpr std::size_t checksum_start = 16;
inline constexpr std::size_t values_start = 24;

/// The 64-bit FNV-1a hash of all bytes but those of the checksum.
constexpr std::uint64_t checksum(const std::uint8_t* saved, std::size_t size) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (std::size_t i = 0; i < size; ++i) {
    if (i < checksum_start || i >= values_start) hash = (hash ^ saved[i]) * 0x100000001B3U;
  }
  return hash;
}

/// Gives a saved state whose other bytes are complete its format and its checksum.
template <std::size_t size>
constexpr void seal(std::array<std::uint8_t, size>& saved) {
  saved[0] = collections_format;
  ValueSaver saver(saved.data() + checksum_start);
  saver(static_cast<std::int64_t>(checksum(saved.data(), size)));
}

/// Sets `state` and returns true if the bytes are sealed, and start with a state of this protocol.
template <class Table>
constexpr bool restore_sealed(const Table& table, const std::uint8_t* saved, std::size_t size,
                              std::uint64_t fingerprint, std::uint32_t& state) {
  std::int64_t stored = 0;
  ValueRestorer restorer(saved + checksum_start);
  restorer(stored);
  std::array<std::uint8_t, checksum_start> head{saved_format};
  for (std::size_t i = 1; i < head.size(); ++i) head[i] = saved[i];
  return saved[0] == collections_format && to_word(stored) == checksum(saved, size) &&
         restore(table, head.data(), head.size(), fingerprint, state);
}

/// A ValueSaver that takes collections too.
class RowSaver : public ValueSaver {
 public:
  using ValueSaver::operator();
  using ValueSaver::ValueSaver;

  template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity>
  constexpr void operator()(const FixedRows<shape, capacity, text_capacity>& rows) {
    const auto save_row = [&](std::uint32_t row) {
      for (std::uint32_t column = 0; column < shape.width(); ++column) {
        if (shape.is_text(column)) {
          (*this)(String<text_capacity>(rows[row][column].string()));
        } else {
          (*this)(rows[row][column].integer());
        }
      }
    };
    (*this)(std::int64_t{rows.size()});
    for (const std::uint32_t row : rows.select([](std::uint32_t /*row*/) { return true; }))
      save_row(row);
    for (std::uint32_t i = rows.size(); i < capacity; ++i) save_row(0);
  }
};

/// Reads what a RowSaver wrote into empty collections. It builds their indexes afresh, so no bytes
/// can make those inconsistent.
class RowRestorer : public ValueRestorer {
 public:
  using ValueRestorer::operator();
  using ValueRestorer::ValueRestorer;

  constexpr bool has_valid_rows() const { return is_valid() && has_all_rows_; }

  template <const RowShape& shape, std::uint32_t capacity, std::size_t text_capacity>
  constexpr void operator()(FixedRows<shape, capacity, text_capacity>& rows) {
    std::int64_t size = 0;
    (*this)(size);
    for (std::uint32_t i = 0; i < capacity; ++i) {
      FixedRow<shape, text_capacity> row{};
      for (std::uint32_t column = 0; column < shape.width(); ++column) {
        String<text_capacity> text;
        std::int64_t word = 0;
        if (shape.is_text(column)) (*this)(text);
        if (!shape.is_text(column)) (*this)(word);
        row.set(column, shape.is_text(column) ? Cell(text.view()) : Cell(word));
      }
      if (i < size) rows.add(row);
    }
    has_all_rows_ = has_all_rows_ && rows.size() == size;
  }

 private:
  bool has_all_rows_ = true;
};

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

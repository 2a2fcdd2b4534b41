// What the lazy engine needs only for a protocol with collections: committing their changes (see
// Note [Changes]), the reasons for a refusal by a branch of an `each`, and saving.
#ifndef GT_V2_LAZY_COLLECTIONS_HPP
#define GT_V2_LAZY_COLLECTIONS_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "runtime/gt/changes.hpp"
#include "runtime/gt/lazy_data.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// The changes that the successors of a step still have to make. Successors that make the same
/// changes to the same collections are a group, and share the result.
template <class Program>
class PendingChanges<Program, true> {
 public:
  explicit PendingChanges(const Program& program) : program_(program) {}

  Changes* log() { return &log_; }

  /// Notes the changes of `next.back()`, which has the collections of the state before it.
  void note(const Alternatives& next, const typename Program::Values& values) {
    const Changes::Range range = values.collections.recorded();
    if (range.first != range.end) changed_.push_back({next.size() - 1, range});
  }

  /// Drops the duplicates in `next`, and returns how many successors are left.
  std::size_t merge(Alternatives& next) {
    if (next.size() == 1) return 1;
    if (!changed_.empty()) take_out_groups(next);
    normalize(next);
    std::size_t count = next.size();
    for (Group& group : groups_) {
      normalize(group.members);
      count += group.members.size();
    }
    return count;
  }

  /// Applies the changes to what `merge` left.
  void commit(Alternatives& next) {
    for (const Changed& only : changed_)
      log_.apply(only.range, program_.shapes(), next[only.number].collections);
    if (groups_.empty()) return;
    for (Group& group : groups_) {
      log_.apply(group.range, program_.shapes(), group.collections);
      for (Alternative& member : group.members) {
        member.collections = group.collections;
        next.push_back(std::move(member));
      }
    }
    groups_.clear();
    normalize(next);
  }

 private:
  struct Changed {
    std::size_t number;
    Changes::Range range;
  };

  /// The members hold no collections, so that the group can be their only owner.
  struct Group {
    SharedCollections collections;
    Changes::Range range;
    Alternatives members = {};
  };

  void take_out_groups(Alternatives& next) {
    const auto is_less = [&](const Changed& a, const Changed& b) {
      const AnyCollections* of_a = next[a.number].collections.get();
      const AnyCollections* of_b = next[b.number].collections.get();
      return of_a != of_b ? std::less<>()(of_a, of_b) : log_.is_less(a.range, b.range);
    };
    std::sort(changed_.begin(), changed_.end(), is_less);
    std::vector<bool> is_taken(next.size());
    for (const auto& [number, range] : changed_) {
      SharedCollections own = std::move(next[number].collections);
      if (groups_.empty() || groups_.back().collections.get() != own.get() ||
          log_.is_less(groups_.back().range, range))
        groups_.push_back({std::move(own), range});
      groups_.back().members.push_back(std::move(next[number]));
      is_taken[number] = true;
    }
    changed_.clear();
    Alternatives unchanged;
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (!is_taken[i]) unchanged.push_back(std::move(next[i]));
    }
    next = std::move(unchanged);
  }

  const Program& program_;
  Changes log_;
  std::vector<Changed> changed_;
  std::vector<Group> groups_;
};

/// Runs the relaxed form of each action, in which only the tests of an `each`'s branches are real.
template <class Program>
struct Relaxed {
  using Values = typename Program::Values;

  Values read(WordReader words) const { return program.read(words); }
  ActionResult act(std::uint32_t action, Values& values, bool tests_locks = false) const {
    const ActionResult result = program.act(program.relaxed(action, tests_locks), values);
    return result == ActionResult::refused ? result : ActionResult::done;
  }

  const Program& program;
};

/// Why none of `states` takes an event. A move counts only if the event's branch has it next.
template <class Program>
Reason refusal_by_branches(const LazyTables& tables, const Alternatives& states,
                           const Matches& matches, const Program& program) {
  const Relaxed<Program> relaxed{program};
  Reason reason = Reason::unexpected;
  for (const Alternative& state : states) {
    const auto visit = [&](const LazyMove& move, const typename Program::Values& values) {
      const auto passes = [&](bool tests_locks) {
        auto tried = values;
        return relaxed.act(action_of(tables, move), tried, tests_locks) == ActionResult::done;
      };
      if (!matches.contains(move.message) || reason == Reason::condition || !passes(false)) return;
      const bool is_free = is_unlocked(tables, state, move.message) && passes(true);
      reason = is_free ? Reason::condition : Reason::locked;
    };
    for_each_move(tables, state, visit, relaxed, matches.filter);
  }
  return reason;
}

/// Calls `put_size(count)`, and then `put_cell(type, cell)` for each cell of each row, in an order
/// that depends only on what the collection holds.
template <class PutSize, class PutCell>
void put_rows(const GrowingRows& rows, PutSize put_size, PutCell put_cell) {
  put_size(rows.size());
  for (const GrowingRows::Row row : rows.select([](GrowingRows::Row /*row*/) { return true; })) {
    for (std::uint32_t column = 0; column < rows.shape().width(); ++column)
      put_cell(rows.shape().types[column], rows[row][column]);
  }
}

/// Fills an empty collection with `count` rows, whose cells `get_cell(type)` gives. Returns false
/// at the first row that `put_rows` cannot have written, or once `is_valid()` is false.
template <class GetCell, class IsValid>
bool get_rows(SharedCollections& held, std::size_t number, const RowShape& shape,
              std::uint64_t count, GetCell get_cell, IsValid is_valid) {
  std::vector<Cell> row(shape.width());
  for (std::uint64_t size = 1; size <= count; ++size) {
    for (std::uint32_t column = 0; column < shape.width(); ++column) {
      const Cell cell = row[column] = get_cell(shape.types[column]);
      if (shape.types[column] == 'b' && cell.word > 1) return false;
      if (shape.types[column] == 'f' &&
          Cell(CheckedArithmetic().finite(cell.floating())).word != cell.word)
        return false;
    }
    if (!is_valid()) return false;
    Collections::change(held, number, shape, [&](GrowingRows& rows) { rows.add(row); });
    if (Collections::at(held.get(), number).size() != size) return false;
  }
  return true;
}

/// Appends the collections of an alternative in format 5. See Note [Saved states].
template <class Program>
void put_collections(Bytes& bytes, const Alternative& state, const Program& program) {
  const auto put_size = [&](std::uint64_t size) { put(bytes, size, 8); };
  const auto put_cell = [&](char type, const Cell& cell) {
    put(bytes, type == 's' ? cell.text.size() : cell.word, 8);
    for (const char byte : cell.text) bytes.push_back(static_cast<std::uint8_t>(byte));
  };
  for (std::uint32_t i = 0; i < program.collection_count(); ++i)
    put_rows(Collections::at(state.collections.get(), i), put_size, put_cell);
}

template <class Program>
void get_collections(SavedReader& reader, Alternative& state, const Program& program) {
  const auto get_cell = [&](char type) {
    return type == 's' ? Cell(reader.get_text()) : Cell(reader.get(8));
  };
  for (std::uint32_t i = 0; i < program.collection_count(); ++i) {
    reader.require(get_rows(state.collections, i, program.shapes()[i], reader.get(8), get_cell,
                            [&] { return reader.is_valid(); }));
  }
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

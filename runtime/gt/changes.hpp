// The collections of one state of the lazy engine, and the changes that an action asks for.
#ifndef GT_V2_CHANGES_HPP
#define GT_V2_CHANGES_HPP

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "runtime/gt/growing_rows.hpp"
#include "runtime/gt/lazy.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Changes]
//
// An event may be tried in several ways, and refused in the end. So an action never changes a
// collection. It reads the old ones, and records its changes in a log. Once the step is certain,
// the old states are dropped and the changes are applied. A collection is copied then only if
// something else still holds it: another successor with other changes, or a copy of the monitor.

/// The collections of a state, by their numbers. An empty one takes no memory, and a state whose
/// collections are all empty has no such object.
class Collections final : public AnyCollections {
 public:
  /// `held` may be null.
  static const GrowingRows& at(const AnyCollections* held, std::size_t number) {
    static const GrowingRows none;
    const auto* all = static_cast<const Collections*>(held);
    const bool is_held = all != nullptr && number < all->members_.size() && all->members_[number];
    return is_held ? all->members_[number]->rows : none;
  }

  /// Calls `edit(rows)` on one collection, having copied it if another state holds it too.
  template <class Edit>
  static void change(SharedCollections& held, std::size_t number, const RowShape& shape,
                     Edit edit) {
    Shared<Member>& member = own_member(held, number);
    if (!member) {
      member = Shared<Member>(new Member{GrowingRows(GrowingStorage(shape))});
    } else if (!member.has_one_owner()) {
      member = Shared<Member>(new Member{member->rows});
    }
    edit(member->rows);
    if (member->rows.empty()) clear(held, number);
  }

  static void clear(SharedCollections& held, std::size_t number) {
    if (!held) return;
    own_member(held, number) = {};
    const auto& members = static_cast<Collections*>(held.get())->members_;
    if (std::none_of(members.begin(), members.end(), [](const auto& each) { return each.get(); }))
      held = {};
  }

  std::uint64_t hash() const override {
    std::uint64_t result = 0;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (members_[i]) result += mix_hash(i, members_[i]->rows.hash());
    }
    return result;
  }

  bool equals(const AnyCollections& other) const override {
    const std::size_t others = static_cast<const Collections&>(other).members_.size();
    for (std::size_t i = 0; i < std::max(members_.size(), others); ++i) {
      if (&at(this, i) != &at(&other, i) && !at(this, i).equals(at(&other, i))) return false;
    }
    return true;
  }

 private:
  struct Member {
    GrowingRows rows;
    std::atomic<std::size_t> owners{1};
  };

  static Shared<Member>& own_member(SharedCollections& held, std::size_t number) {
    if (!held || !held.has_one_owner()) {
      const SharedCollections old = std::exchange(held, SharedCollections(new Collections));
      if (old)
        static_cast<Collections*>(held.get())->members_ =
            static_cast<Collections*>(old.get())->members_;
    }
    auto& members = static_cast<Collections*>(held.get())->members_;
    if (number >= members.size()) members.resize(number + 1);
    return members[number];
  }

  std::vector<Shared<Member>> members_;
};

/// A log of changes, as words. A change is a word with its kind and its collection, one with its
/// length, and one for each cell. The word of a string tells where in the change its length is,
/// which its bytes follow. So equal changes are equal words.
class Changes {
 public:
  enum Kind : std::uint8_t { add, remove, clear, pop_first, pop_last };

  /// The changes of one step.
  struct Range {
    std::size_t first = 0;
    std::size_t end = 0;
  };

  // The words are left as they are until they are written, since every step makes a log.
  Changes() {}  // NOLINT(modernize-use-equals-default)
  Changes(const Changes&) = delete;
  Changes& operator=(const Changes&) = delete;

  std::size_t size() const { return size_; }

  /// `types` has a letter for each of the cells.
  template <class Cells>
  void record(Kind kind, std::uint32_t number, std::string_view types, const Cells& row) {
    const std::size_t first = extend(2 + types.size());
    for (std::uint32_t column = 0; column < types.size(); ++column) {
      const Cell cell = row[column];
      const std::uint64_t word = types[column] == 's' ? keep(cell.text) - first : cell.word;
      words_[first + 2 + column] = word;
    }
    words_[first] = (std::uint64_t{number} << 8U) | kind;
    words_[first + 1] = size_ - first;
  }

  /// An order in which equal changes are neighbours.
  bool is_less(Range a, Range b) const {
    return std::lexicographical_compare(words_ + a.first, words_ + a.end, words_ + b.first,
                                        words_ + b.end);
  }

  void apply(Range range, const RowShape* shapes, SharedCollections& held) const {
    for (std::size_t at = range.first; at < range.end;
         at += static_cast<std::size_t>(words_[at + 1])) {
      const auto number = static_cast<std::size_t>(words_[at] >> 8U);
      apply(static_cast<Kind>(words_[at] & 0xFFU), number, {&shapes[number], words_ + at}, held);
    }
  }

 private:
  /// The cells of one change.
  struct Recorded {
    Cell operator[](std::uint32_t column) const {
      const std::uint64_t word = words[2 + column];
      if (!shape->is_text(column)) return word;
      return std::string_view(reinterpret_cast<const char*>(words + word + 1),
                              static_cast<std::size_t>(words[word]));
    }

    const RowShape* shape;
    const std::uint64_t* words;
  };

  static void apply(Kind kind, std::size_t number, Recorded row, SharedCollections& held) {
    const GrowingRows& old = Collections::at(held.get(), number);
    const RowShape& shape = *row.shape;
    if (kind == clear) {
      if (!old.empty()) Collections::clear(held, number);
      return;
    }
    // A copy has the same row numbers, so the search can tell first whether one is needed.
    GrowingRows::Row found = 0;
    if (kind == pop_first || kind == pop_last) {
      found = kind == pop_first ? old.first() : old.last();
    } else if (kind == remove || shape.kind != RowShape::list) {
      found = old.find(row);
    }
    if (kind != add || is_blank(shape, row)) {
      if (found != 0)
        Collections::change(held, number, shape, [&](GrowingRows& rows) { rows.erase(found); });
    } else if (found == 0 || shape.kind == RowShape::map) {
      Collections::change(held, number, shape, [&](GrowingRows& rows) { rows.put(found, row); });
    }
  }

  /// Adds words, and returns the place of the first.
  std::size_t extend(std::size_t count) {
    if (size_ + count > std::max(near_.size(), far_.size())) {
      if (far_.empty()) far_.assign(words_, words_ + size_);
      far_.resize(2 * (size_ + count));
      words_ = far_.data();
    }
    return std::exchange(size_, size_ + count);
  }

  std::size_t keep(std::string_view text) {
    const std::size_t first = extend(1 + ((text.size() + 7) / 8));
    words_[size_ - 1] = 0;
    words_[first] = text.size();
    if (!text.empty()) std::memcpy(words_ + first + 1, text.data(), text.size());
    return first;
  }

  /// The words of most steps fit in here.
  std::array<std::uint64_t, 64> near_;
  std::vector<std::uint64_t> far_;
  std::uint64_t* words_ = near_.data();
  std::size_t size_ = 0;
};

/// What an action has of a state's collections: it can read them, and record changes. Without a
/// log, the changes are dropped.
class CollectionAccess {
 public:
  using Log = Changes;

  CollectionAccess() = default;
  explicit CollectionAccess(const SharedCollections& held, Changes* log = nullptr)
      : held_(held.get()), log_(log) {}

  const GrowingRows& operator[](std::size_t number) const { return Collections::at(held_, number); }

  template <class Cells>
  void add(std::uint32_t number, const RowShape& shape, const Cells& row) {
    record(Changes::add, number, shape.types, row);
  }
  template <class Cells>
  void remove(std::uint32_t number, const RowShape& shape, const Cells& key) {
    record(Changes::remove, number, shape.types.substr(0, shape.key_columns), key);
  }
  void clear(std::uint32_t number) { record(Changes::clear, number); }
  void pop_first(std::uint32_t number) { record(Changes::pop_first, number); }
  void pop_last(std::uint32_t number) { record(Changes::pop_last, number); }

  bool has_log() const { return log_ != nullptr; }
  /// The changes that have been recorded through this object, and through the one that it copies.
  Changes::Range recorded() const { return recorded_; }
  void forget_recorded() { recorded_ = {}; }

 private:
  template <class Cells = std::array<Cell, 1>>
  void record(Changes::Kind kind, std::uint32_t number, std::string_view types = {},
              const Cells& row = {}) {
    if (log_ == nullptr) return;
    if (recorded_.first == recorded_.end) recorded_ = {log_->size(), log_->size()};
    GT_V2_ASSERT(recorded_.end == log_->size() && "only the last action of a step has changes");
    log_->record(kind, number, types, row);
    recorded_.end = log_->size();
  }

  const AnyCollections* held_ = nullptr;
  Changes* log_ = nullptr;
  Changes::Range recorded_;
};

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

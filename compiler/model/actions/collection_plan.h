// How an engine holds and searches the collections of a protocol: the indexes that each one needs,
// and the index that each quantifier and each loop uses.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "compiler/model/actions/relaxed.h"
#include "compiler/model/protocol.h"
#include "runtime/gt/cells.hpp"

namespace gtc {

/// The rows that a quantifier or a loop visits, if its condition fixes some of their columns.
struct IndexSearch {
  /// The number of the index in the collection's shape.
  std::uint32_t index = 0;
  /// Each column of the index, and the value that a row must have there.
  llvm::SmallVector<std::pair<std::uint32_t, ExprId>, 2> fixed = {};
};

/// It covers the expressions and the actions that the pool had when it was made. Later ones still
/// work, but their quantifiers visit every row, and they have no weaker forms.
class CollectionPlan {
 public:
  CollectionPlan() = default;
  /// Adds the weaker forms of the actions to the pool. Throws TooLarge if a key is too wide.
  explicit CollectionPlan(const Protocol& protocol);
  /// The shapes point into the plan, so it can be moved but not copied.
  CollectionPlan(CollectionPlan&&) noexcept = default;
  CollectionPlan& operator=(CollectionPlan&&) noexcept = default;

  const gt::detail::RowShape& shape(CollectionId id) const { return shapes_[index(id)]; }
  const gt::detail::RowShape* shapes() const { return shapes_.data(); }

  /// Null if every row must be visited. The condition must still be tested on those that are found.
  const IndexSearch* search(BinderId binder, ExprId collection, ExprId condition) const {
    const auto found = searches_.find({index(binder), index(collection), index(condition)});
    return found == searches_.end() ? nullptr : &found->second;
  }

  /// The first conjuncts of the condition, as far as they do not read the binder. If they are false
  /// without an overflow, no row need be visited.
  ExprId precondition(BinderId binder, ExprId condition) const {
    const auto found = preconditions_.find({index(binder), index(condition)});
    return found == preconditions_.end() ? ExprId::yes : found->second;
  }

  /// What `relaxed` and `without_event` of relaxed.h return for the action. Without an `each` they
  /// are `none` and `yes`.
  ActionId relaxed(ActionId action, Relaxation relaxation) const {
    if (index(action) >= weaker_.size()) return ActionId::none;
    return weaker_[action].relaxed.at(static_cast<std::size_t>(relaxation));
  }
  ExprId without_event(ActionId action) const {
    return index(action) < weaker_.size() ? weaker_[action].without_event : ExprId::yes;
  }

 private:
  struct Layout {
    std::string types;
    std::vector<gt::detail::ColumnMask> indexes;
  };
  struct WeakerForms {
    std::array<ActionId, 2> relaxed;
    ExprId without_event;
  };

  void add_indexes(Expressions& expressions);
  std::uint32_t index_on(CollectionId id, gt::detail::ColumnMask columns);
  void add_search(const Expressions& expressions, BinderId binder, ExprId collection,
                  ExprId condition);

  IdVector<CollectionId, Layout> layouts_;
  std::vector<gt::detail::RowShape> shapes_;
  llvm::DenseMap<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, IndexSearch> searches_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, ExprId> preconditions_;
  IdVector<ActionId, WeakerForms> weaker_;
};

/// The letter of a type in `RowShape::types`.
constexpr char letter_of(FieldType type) { return "bifs"[static_cast<std::size_t>(type)]; }
constexpr FieldType type_with_letter(char letter) {
  return static_cast<FieldType>(std::string_view("bifs").find(letter));
}

}  // namespace gtc

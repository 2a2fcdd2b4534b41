// Declares a protocol's collections in C++: their shapes, and the members that hold them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/cpp/data/capacities.h"
#include "compiler/model/actions/collection_plan.h"

namespace gtc::cpp {

/// A table monitor has a member of `Values` for each collection of the conversation. A lazy one
/// leaves them to its engine, which knows them by number.
class CollectionCode {
 public:
  /// There is one of `names` for each collection. A lazy monitor has no `capacities`.
  CollectionCode(const Protocol& protocol, std::optional<Capacities> capacities,
                 std::vector<std::string> names);

  const std::string& name(CollectionId id) const { return names_[index(id)]; }
  /// The rows that a table monitor has for a collection of the conversation.
  std::size_t capacity(CollectionId id) const { return rows_[id]; }
  /// The code for the rows of a collection of the conversation. `values` ends in `.` or `->`.
  std::string rows(CollectionId id, std::string_view values) const;

  /// Defines the namespace `shape`, and for a lazy monitor the numbers of the collections.
  std::string shapes(const CollectionPlan& plan) const;
  /// The members of `Vars` for the declared collections.
  std::string declared_members() const;
  /// The further members of `Values`.
  std::string hidden_members() const;
  /// For a table monitor, statements that give `visitor` each collection of `v`.
  std::string visits() const;
  /// For a lazy monitor, the values of `declared_members` in the alternative `state`.
  std::vector<std::string> shared_copies() const;

  /// The number of bytes that the collections add to a table monitor's saved state.
  std::size_t saved_bytes() const;
  /// Throws Failure if the collections of a table monitor would pass `max_collection_bytes`.
  void check_size(const CollectionPlan& plan) const;

 private:
  std::string rows_type(CollectionId id) const;
  std::string view_type(CollectionId id) const;
  std::size_t row_bytes(CollectionId id) const;

  const Expressions& expressions_;
  std::optional<Capacities> capacities_;
  std::vector<std::string> names_;
  /// The collections that belong to the conversation, and not to an event.
  std::vector<CollectionId> stored_;
  IdVector<CollectionId, std::size_t> rows_;
};

/// The enumerator of gt::detail::RowShape for this kind, which is also the kind's keyword.
std::string_view shape_kind(Collection::Kind kind);

}  // namespace gtc::cpp

// How an action makes its changes, in C++ or in C. See Note [Drafts].
#pragma once

#include <map>
#include <string>

#include "backends/cpp/data/data_code.h"

namespace gtc::cpp {

/// What an action can do to one collection, at most.
struct DraftSize {
  /// The name of the draft in the action's code.
  std::string name;
  /// The new rows that it needs room for, and the old rows that can go.
  std::size_t adds = 0;
  std::size_t removals = 0;
  /// Whether the action makes one change, or several to one key, of which only the last counts.
  bool is_single = false;
};

/// By the Op::collection of each collection that the action changes.
std::map<ExprId, DraftSize> draft_sizes(const DataCode& code, const Action& action);

/// The first values of an update that has a row.
inline llvm::ArrayRef<ExprId> key_of(const Expressions& expressions, const Update& update) {
  return llvm::ArrayRef(update.values)
      .take_front(expressions.collection_of(update.collection).key_columns);
}

/// The condition of an update in two parts. What a loop asks before it reads its row is asked only
/// once, and the second part for each row. That is `yes` for any other update.
std::pair<ExprId, ExprId> split_condition(Expressions& expressions, const Update& update);

/// What to say of an action in a comment.
std::string action_comment(const Protocol& protocol, ActionId action);

}  // namespace gtc::cpp

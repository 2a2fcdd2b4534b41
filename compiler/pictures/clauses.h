// Splits a condition into the tests that a page names when one of them fails.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc {

/// One conjunct of a condition. All kinds but the first come from the lowering of keys.
struct Clause {
  enum class Kind : std::uint8_t {
    /// A test that the spec's author wrote.
    written,
    /// The event's branch has the event next, or its timeout is armed.
    next,
    /// The constraints on the event's keys hold.
    unlocked,
    /// The branches of an `each` can end.
    ended
  };

  Kind kind;
  /// For a written test, its text.
  std::string text = {};
};

/// A clause for each conjunct of the action's condition, in order.
std::vector<Clause> clauses_of(const Protocol& protocol, ActionId action);

/// "where amount > high do high = amount". With keys it has only the written tests, since the
/// effects are then mixed with those of the lowering.
std::string written_action(const Protocol& protocol, ActionId action);

/// Whether the expression reads the state of a branch in `map`, which is that of an `each`.
bool reads_branch_state(const Protocol& protocol, ExprId id, CollectionId map);

}  // namespace gtc

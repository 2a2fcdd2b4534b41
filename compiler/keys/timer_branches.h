// How a keyed timer relates to the branches that have its keys. See Note [Timers as maps].
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/model/lowering.h"

namespace gtc {

struct TimerBranches {
  /// An `each` that takes the timeout, with a 0 or a 1 for each state of its branches.
  struct Taker {
    EachId each;
    /// Whether the timeout may come next.
    std::vector<std::int64_t> has_next;
    /// Whether it may come before the timer is armed again, even in a later run of the `each`.
    std::vector<std::int64_t> is_live;
  };

  /// `protocol` is the lowered one, which has the actions of the branches.
  TimerBranches(const Protocol& protocol, const Lowering& lowering, TimerId id);

  /// The one among `armed` and `takers` that has this map, or null.
  const LoweredEach* owner_of(const Lowering& lowering, CollectionId map) const;

  /// The `each` whose running branches are armed by a message that lacks some of the timer's keys.
  /// Empty if no arming message lacks any.
  std::vector<EachId> armed = {};
  /// Whether the timeout is also taken where no branch has all its keys. There are then no
  /// `takers`, since the state of a branch cannot rule it out.
  bool is_taken_outside = false;
  std::vector<Taker> takers = {};
  /// The messages that `armed` and `takers` take, sorted.
  std::vector<MessageId> own_messages = {};
  /// The messages whose events may allow a timeout that was refused for another key than theirs.
  std::vector<MessageId> waking_messages = {};
};

}  // namespace gtc

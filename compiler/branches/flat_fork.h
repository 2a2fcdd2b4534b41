// A fast way to find the steps of a fork whose branches are small and have no forks of their own,
// in a state of one word.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "compiler/branches/branch_tables.h"
#include "compiler/branches/constraint_store.h"

namespace gtc {

// Note [Flat forks]
//
// Walking a fork tests, for each branch, where it is and whether its message is locked, and the
// processor mispredicts half of those jumps. Most forks are wide and their branches short. For them
// it is quicker to write each move as a guarded command, to test all the guards with masks and no
// jump, and then to run the commands that passed.

class FlatFork {
 public:
  /// Flattens the fork at `point` of a branch whose bits start at `offset`. Nothing if it has forks
  /// inside, or so many moves that a walk is quicker.
  static std::optional<FlatFork> of(const Point& point, std::uint32_t offset,
                                    const BranchTables& tables, const ConstraintStore& store,
                                    const Alphabet& alphabet);

  /// Calls `visit(symbol, target)` in the order of the symbols. A target is still inside the
  /// fork, so the caller must leave the fork if the target `is_finished`.
  template <class Visit>
  void for_each_step(Word state, Visit visit) const {
    for (std::size_t first = 0; first < guards_.size(); first += word_bits) {
      Word passed = 0;
      for (std::size_t i = std::min(guards_.size(), first + word_bits); i > first; --i)
        passed = (2 * passed) + (guards_[i - 1].holds(state) ? 1 : 0);
      for (; passed != 0; passed &= passed - 1) {
        const Command& each = commands_[first + static_cast<std::size_t>(std::countr_zero(passed))];
        if (!each.has_or || is_unlocked(state, each.message))
          visit(each.symbol, (state & each.kept) | each.set);
      }
    }
  }

  bool can_end(Word state) const {
    Word all = 1;
    for (const auto [offset, mask, points] : ends_) all &= points >> ((state >> offset) & mask);
    return all != 0;
  }

  bool is_finished(Word state) const { return finished_.holds(state); }

 private:
  struct Guard {
    Word mask = 0;
    Word bits = 0;

    bool holds(Word state) const { return (state & mask) == bits; }
  };

  struct Command {
    Word kept;
    Word set;
    SymbolId symbol;
    MessageId message;
    /// Whether the message has a constraint with an `or`, which the guard cannot express.
    bool has_or;
  };

  /// Where one branch lies in the state, and in `points` a bit for each point at which it can end.
  struct Ends {
    std::uint32_t offset;
    Word mask;
    Word points;
  };

  explicit FlatFork(const ConstraintStore& store) : store_(&store) {}

  bool is_unlocked(Word state, MessageId message) const;

  const ConstraintStore* store_;
  std::vector<Guard> guards_;
  std::vector<Command> commands_;
  std::vector<Ends> ends_;
  Guard finished_;
};

}  // namespace gtc

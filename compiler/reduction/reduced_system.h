// Partial-order reduction: a protocol's transition system with only some of the orders in which
// independent messages can occur.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "compiler/reduction/dependence.h"

namespace gtc {

// Note [Stubborn sets]
//
// A fork of n independent messages has 2^n states, although every order of them ends in the same
// state. To find a deadlock, or to see whether a message can ever fire, one order is enough.
// Valmari's method chooses it: each state takes only the enabled messages of one *stubborn set*.
// That is a set such that no sequence of messages outside it can enable or disable a message inside
// it, or fail to commute with one.
//
// The set is grown from some seeds, by applying these rules to each message in it:
//
// - If the message is locked, add messages of which one must fire to unlock it.
// - Otherwise, add the next messages of each running branch in which it occurs. That branch either
//   offers it now, in competition with those, or must take one of those to get to it.
// - If it is enabled, also add the messages that depend on it through the DCS.
// - If it would leave a fork, add the next messages of all branches within the fork, since it would
//   abandon them. If the fork cannot be left yet, add those of one branch that cannot end, since
//   that branch has to move first.
//
// Any path that contains a message of the set can then be reordered to start with one, and still
// ends in the same state. If the seed is any enabled message, the reduced system therefore keeps
// every state in which nothing is enabled. If the seeds are goals, it keeps a path to a state in
// which a goal is enabled. In both cases the reordered path gets shorter with each step, so no
// extra rule is needed to keep a cycle from postponing a message for ever.

/// A PackedSystem reduced by stubborn sets. It has the same labels and states, except that it
/// clears the bits of the DCS that no message will read again. Left set, those would keep a
/// separate state for each way that the branches went. expand() throws TooLarge past
/// `max_reduction_work`.
class ReducedSystem final : public TransitionSystem {
 public:
  explicit ReducedSystem(const BranchFacts& facts);

  /// Sets the messages to which the reduction must keep a path. With no goals, which is the
  /// default, it keeps the states in which nothing is enabled.
  void aim_at(Messages goals) { goals_ = std::move(goals); }

  std::size_t width() const override { return system_.width(); }
  std::vector<Word> initial() const override { return system_.initial(); }
  GuardId expand(Words state, Successors& out) override;
  std::string remedy() const override { return system_.remedy(); }

  /// All the offers of the state that was last expanded, including those that were not taken.
  const std::vector<Offer>& offers() const { return offers_; }

 private:
  /// A branch that is running in the state being expanded.
  struct Running {
    BranchId branch;
    std::uint32_t offset;
    const Point* point = nullptr;
    /// The position in `running_` of the first branch of this point's fork. The others follow it.
    std::size_t first_inner = 0;
    /// Whether all the branches of that fork can end. True if there is no fork.
    bool can_leave_fork = true;
    /// The number of the last set to which this branch's next messages were added.
    std::size_t next_added_to = 0;
    /// The same for the next messages of this branch and of all branches within it.
    std::size_t all_added_to = 0;
    /// The messages that the point's steps and its escapes offer, each sorted.
    Messages steps = {};
    Messages escapes = {};

    bool can_end() const { return can_leave_fork && point->can_end; }
  };

  /// Fills `running_` with the branches of `state`, each before those of its fork.
  void find_running(Words state);
  std::span<Running> inner_of(const Running& outer) {
    return std::span(running_).subspan(outer.first_inner, outer.point->fork.size());
  }

  /// Returns a mask of the DCS bits that are set in `state`, but whose constraint is on a message
  /// that can never be offered again.
  std::vector<Word> stale_bits(Words state);

  /// Grows a stubborn set from `seeds`, and returns its enabled messages, sorted. It stops early
  /// once it has `most` of them, and the set may then be incomplete.
  Messages grow(Words state, llvm::ArrayRef<MessageId> seeds, std::size_t most);
  void add(MessageId message);
  /// Applies the rules for a running branch in which the unlocked `message` occurs.
  void add_for_branch(Running& branch, MessageId message);
  void add_next(Running& branch);
  void add_all_next(Running& branch);
  void add_blocking_branch(const Running& outer);

  const BranchFacts& facts_;
  const PackedSystem& system_;
  Dependence dependence_;
  /// A cache of points_before().
  std::map<std::pair<MessageId, BranchId>, std::vector<bool>> points_before_;
  /// The branches in which each message occurs.
  IdVector<MessageId, std::vector<BranchId>> places_;
  Messages goals_;

  std::vector<Offer> offers_;
  /// The messages that can fire in the state being expanded, sorted.
  Messages enabled_;
  std::vector<Running> running_;
  /// For each branch, the positions in `running_` of its running instances.
  IdVector<BranchId, llvm::SmallVector<std::size_t, 1>> running_of_;
  /// The number of the set being grown. Marking members with it saves clearing marks between sets.
  std::size_t set_ = 0;
  /// For each message, the number of the last set that it was in.
  IdVector<MessageId, std::size_t> last_set_;
  Messages work_;
};

}  // namespace gtc

// A protocol's states, with only some of the orders in which independent messages can come.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compiler/reduction/dependence.h"
#include "compiler/reduction/reachable_messages.h"

namespace gtc {

// Note [Stubborn sets]
//
// In each state only the messages of one *stubborn set* are taken (Valmari's method). The set is
// closed so that messages outside it can neither enable, disable nor fail to commute with one
// inside:
//
// - A locked message brings in those of which one must fire to unlock it.
// - Any other brings in the next messages of each running branch in which it occurs, since that
//   branch takes it now or must move first. If it can fire, it brings in its rivals in the DCS.
// - One that leaves a fork brings in all that it would abandon, or, if the fork cannot be left yet,
//   the next messages of one branch that holds it up.
//
// So any path that has a message of the set can be reordered to start with one. Grown from any
// message that can fire, the sets keep every state in which nothing can. Grown from a goal, they
// keep a way to a state in which the goal can fire. Neither needs a rule about cycles.

/// Its states and labels are those of the packed system, but that it clears the bits which nothing
/// will read: left set, they would keep apart every way in which the branches can have gone.
/// `expand` throws TooLarge as the facts do.
class ReducedSystem final : public TransitionSystem {
 public:
  explicit ReducedSystem(const BranchFacts& facts);

  /// With no goals, the dead ends are kept.
  void aim_at(Messages goals) { goals_ = std::move(goals); }

  std::size_t width() const override { return system_.width(); }
  std::vector<Word> initial() const override { return system_.initial(); }
  GuardId expand(Words state, Successors& out) override;
  std::string remedy() const override { return system_.remedy(); }

  /// All those of the state that was last expanded.
  const std::vector<Offer>& offers() const { return offers_; }

 private:
  /// A branch of the state in hand.
  struct Running {
    BranchId branch;
    std::uint32_t offset;
    const Point* point = nullptr;
    /// Those of its fork are side by side.
    std::size_t first_inner = 0;
    bool can_leave_fork = true;
    /// The last set that has its next messages, and the last that has those of all inside it too.
    std::size_t joined = 0;
    std::size_t joined_wholly = 0;
    /// Sorted.
    Messages steps = {};
    Messages escapes = {};

    bool can_end() const { return can_leave_fork && point->can_end; }
  };

  void find_running(Words state);
  std::span<Running> inner_of(const Running& outer) {
    return std::span(running_).subspan(outer.first_inner, outer.point->fork.size());
  }

  /// The bits of the DCS that are set in `state`, and that only messages wait for which cannot come
  /// again.
  std::vector<Word> stale_bits(Words state);

  /// Returns the set's messages that can fire, or gives up with `most` of them.
  Messages grow(Words state, llvm::ArrayRef<MessageId> seeds, std::size_t most);
  void add(MessageId message);
  void involve(Running& branch, MessageId message);
  void join(Running& branch);
  void join_wholly(Running& branch);
  void join_one_that_holds_up(const Running& outer);

  const BranchFacts& facts_;
  const PackedSystem& system_;
  Dependence dependence_;
  ReachableMessages prospects_;
  /// The branches in which each message occurs.
  IdVector<MessageId, std::vector<BranchId>> places_;
  Messages goals_;

  std::vector<Offer> offers_;
  /// Sorted.
  Messages enabled_;
  std::vector<Running> running_;
  IdVector<BranchId, llvm::SmallVector<std::size_t, 1>> running_of_;
  /// The number of the set in hand, and of the last that each message was in.
  std::size_t set_ = 0;
  IdVector<MessageId, std::size_t> last_set_;
  Messages work_;
};

}  // namespace gtc

#include "compiler/analysis/by_branches.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

/// Works a result out once for each branch that `main` needs. Recurses as deep as forks nest.
template <class Result>
class BranchPass {
 public:
  explicit BranchPass(const BranchFacts& facts)
      : facts_(facts), results_(facts.system().tables().branches.size()) {}
  virtual ~BranchPass() = default;

  const Result& of(BranchId id) {
    if (!results_[id]) results_[id] = work_out(id);
    return *results_[id];
  }

 protected:
  const BranchFacts& facts() const { return facts_; }

 private:
  virtual Result work_out(BranchId id) = 0;

  const BranchFacts& facts_;
  IdVector<BranchId, std::optional<Result>> results_;
};

/// Its result is what a branch may offer while it can end, when what follows its fork is offered
/// too.
class Overlaps final : public BranchPass<Messages> {
 public:
  explicit Overlaps(const BranchFacts& facts)
      : BranchPass(facts), owner_(facts.system().alphabet().symbols.size()) {}

  bool found() const { return found_; }

 private:
  Messages work_out(BranchId id) override {
    Messages at_an_end;
    for (const Point& point : facts()[id].points) {
      for (const ForkBranch inner : point.fork) of(inner.branch);
      const Messages escapes = facts().offered(id, point.escapes);
      const Messages steps = facts().offered(id, point.steps);

      // While the fork runs, any message of one branch may be next beside any of another, and
      // beside the escapes.
      first_rival_ = rivals_ + 1;
      for (const ForkBranch inner : point.fork) claim(facts().messages(inner.branch));
      claim_each(escapes);

      // Once it can end, what follows it is next too, beside what the branches offer at their ends.
      first_rival_ = rivals_ + 1;
      for (const ForkBranch inner : point.fork) claim(of(inner.branch));
      claim_each(escapes);
      claim_each(steps);

      if (!point.can_end) continue;
      for (const ForkBranch inner : point.fork) llvm::append_range(at_an_end, of(inner.branch));
      llvm::append_range(at_an_end, llvm::concat<const MessageId>(escapes, steps));
    }
    return sorted_set(std::move(at_an_end));
  }

  /// For one more rival.
  void claim(std::span<const MessageId> messages) {
    ++rivals_;
    for (const MessageId message : messages) {
      const auto& symbols = facts().system().alphabet().symbols_of[message];
      facts().spend(symbols.size());
      for (const SymbolId symbol : symbols) {
        const std::size_t owner = std::exchange(owner_[symbol], rivals_);
        found_ = found_ || (owner >= first_rival_ && owner != rivals_);
      }
    }
  }

  void claim_each(const Messages& messages) {
    for (const MessageId& message : messages) claim({&message, 1});
  }

  IdVector<SymbolId, std::size_t> owner_;
  std::size_t rivals_ = 0;
  /// Claims from before this one no longer count.
  std::size_t first_rival_ = 0;
  bool found_ = false;
};

/// The ways in which a branch may come to have no free offer.
struct Halts {
  bool where_it_can_end = false;
  bool where_it_cannot = false;
};

class Halting final : public BranchPass<Halts> {
 public:
  using BranchPass::BranchPass;

 private:
  Halts work_out(BranchId id) override {
    const auto has_free = [&](const Steps& steps) {
      return llvm::any_of(facts().offered(id, steps),
                          [&](MessageId each) { return facts().system().is_free(each); });
    };
    Halts halts;
    for (const Point& point : facts()[id].points) {
      bool all_halt = !has_free(point.escapes);
      Halts fork{true, false};
      for (const ForkBranch inner : point.fork) {
        const Halts each = of(inner.branch);
        all_halt = all_halt && (each.where_it_can_end || each.where_it_cannot);
        fork = {fork.where_it_can_end && each.where_it_can_end,
                fork.where_it_cannot || each.where_it_cannot};
      }
      if (!all_halt) continue;
      halts.where_it_cannot |= fork.where_it_cannot;
      if (fork.where_it_can_end && !has_free(point.steps))
        (point.can_end ? halts.where_it_can_end : halts.where_it_cannot) = true;
    }
    return halts;
  }
};

/// Its result is whether free messages can bring a branch to where it can end.
class FreePaths final : public BranchPass<bool> {
 public:
  explicit FreePaths(const BranchFacts& facts)
      : BranchPass(facts), fired_(facts.system().protocol().messages.size()) {}

  IdVector<MessageId, bool> fired() && { return std::move(fired_); }

 private:
  bool work_out(BranchId id) override {
    const Branch& branch = facts()[id];
    bool can_end = false;
    std::vector<bool> seen(branch.points.size());
    for (std::vector<PointIndex> work{0}; !work.empty();) {
      const PointIndex at = work.back();
      work.pop_back();
      if (seen[at]) continue;
      seen[at] = true;
      const Point& point = branch.points[at];
      bool can_leave = true;
      for (const ForkBranch inner : point.fork) can_leave &= of(inner.branch);
      follow_moves(point.escapes, work);
      // A handler must take a message, so what follows a fork at its start is not reached for free.
      for (const PointIndex entry : point.escapes.entries) {
        for (const ForkBranch inner : branch.points[entry].fork) of(inner.branch);
      }
      if (!can_leave) continue;
      follow_moves(point.steps, work);
      llvm::append_range(work, point.steps.entries);
      can_end = can_end || point.can_end;
    }
    return can_end;
  }

  void follow_moves(const Steps& steps, std::vector<PointIndex>& work) {
    for (const Move& move : steps.moves) {
      if (!facts().system().is_free(move.message)) continue;
      fired_[move.message] = true;
      work.push_back(move.target);
    }
  }

  IdVector<MessageId, bool> fired_;
};

}  // namespace

bool has_disjoint_offers(const PackedSystem& system) {
  try {
    const BranchFacts facts(system);
    Overlaps overlaps(facts);
    overlaps.of(BranchTables::main);
    return !overlaps.found();
  } catch (const TooLarge&) {
    return false;
  }
}

bool always_has_free_offer(const BranchFacts& facts) {
  return !Halting(facts).of(BranchTables::main).where_it_cannot;
}

IdVector<MessageId, bool> surely_live_messages(const BranchFacts& facts) {
  FreePaths paths(facts);
  paths.of(BranchTables::main);
  return std::move(paths).fired();
}

}  // namespace gtc

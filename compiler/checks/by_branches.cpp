#include "compiler/checks/by_branches.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <optional>
#include <utility>

#include "compiler/checks/determinism.h"
#include "compiler/checks/unlocked.h"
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

/// One branch with nothing locked. Its labels tell apart the messages that read or write the DCS,
/// and its finality tells a branch that is finished from one that can end. So two states that are
/// equivalent here are equivalent beside any other branches, under any DCS, and inside a `catch`.
class LoneBranchSystem final : public TransitionSystem {
 public:
  LoneBranchSystem(PackedSystem& unlocked, const BranchFacts& whole)
      : unlocked_(unlocked), whole_(whole) {}

  std::size_t width() const override { return unlocked_.width(); }
  std::vector<Word> initial() const override { return unlocked_.initial(); }
  double least_states() const override { return unlocked_.least_states(); }
  std::string remedy() const override { return unlocked_.remedy(); }

  GuardId expand(Words state, Successors& out) override {
    constexpr GuardId finished{2};
    const ConstraintStore& store = whole_.system().store();
    const std::vector<Offer> offers = unlocked_.offers(state);
    std::map<SymbolId, LabelId> taken;
    for (const Offer& offer : offers) {
      const bool uses_store =
          store.can_lock(offer.message) || !store.effects(offer.message).empty();
      for (const SymbolId symbol : unlocked_.alphabet().symbols_of[offer.message]) {
        whole_.spend(10 * (1 + width()));
        const LabelId label =
            labels_
                .try_emplace({symbol, uses_store ? std::optional(offer.message) : std::nullopt},
                             id_at<LabelId>(labels_.size()))
                .first->second;
        mixes_messages_ |= taken.try_emplace(symbol, label).first->second != label;
        out.add(label, Words(offer.target));
      }
    }
    if (offers.empty()) return finished;
    ignored_.clear();
    return unlocked_.expand(state, ignored_);
  }

  /// Whether some state gave one symbol to two messages that differ in their use of the DCS.
  bool mixes_messages() const { return mixes_messages_; }

 private:
  PackedSystem& unlocked_;
  const BranchFacts& whole_;
  std::map<std::pair<SymbolId, std::optional<MessageId>>, LabelId> labels_;
  Successors ignored_;
  bool mixes_messages_ = false;
};

struct BranchOffers {
  /// What a branch may offer while it can end, when what follows its fork is offered too.
  Messages at_an_end;
  /// What it may offer twice.
  std::vector<SymbolId> contested;
};

class Overlaps final : public BranchPass<BranchOffers> {
 public:
  Overlaps(const BranchFacts& facts, bool explores_branches)
      : BranchPass(facts),
        explores_branches_(explores_branches),
        owner_(facts.system().alphabet().symbols.size()) {}

 private:
  BranchOffers work_out(BranchId id) override {
    std::vector<SymbolId> inside;
    for (const Point& point : facts()[id].points) {
      for (const ForkBranch inner : point.fork) {
        facts().spend(of(inner.branch).contested.size());
        llvm::append_range(inside, of(inner.branch).contested);
      }
    }
    Messages at_an_end;
    for (const Point& point : facts()[id].points) {
      // While the fork runs, any message of one branch may be next beside any of another, and
      // beside the escapes.
      first_rival_ = rivals_ + 1;
      for (const ForkBranch inner : point.fork) claim(facts().messages(inner.branch));
      claim_each(id, point.escapes);

      // Once it can end, what follows it is next too, beside what the branches offer at their ends.
      first_rival_ = rivals_ + 1;
      for (const ForkBranch inner : point.fork) claim(of(inner.branch).at_an_end);
      claim_each(id, point.escapes);
      claim_each(id, point.steps);

      if (!point.can_end) continue;
      for (const ForkBranch inner : point.fork)
        llvm::append_range(at_an_end, of(inner.branch).at_an_end);
      for (const Steps* steps : {&point.escapes, &point.steps})
        llvm::append_range(at_an_end, facts().offered(id, *steps));
    }
    std::vector<SymbolId> contested = std::exchange(claimed_twice_, {});
    if (explores_branches_ && inside.empty() && !contested.empty() && is_deterministic_alone(id))
      contested.clear();
    llvm::append_range(contested, inside);
    return {sorted_set(std::move(at_an_end)), sorted_set(std::move(contested))};
  }

  /// For one more rival.
  void claim(std::span<const MessageId> messages) {
    ++rivals_;
    for (const MessageId message : messages) {
      const auto& symbols = facts().system().alphabet().symbols_of[message];
      facts().spend(symbols.size());
      for (const SymbolId symbol : symbols) {
        const std::size_t owner = std::exchange(owner_[symbol], rivals_);
        if (owner >= first_rival_ && owner != rivals_) claimed_twice_.push_back(symbol);
      }
    }
  }

  /// A fork that may start is one rival, since its own point has the overlaps within it.
  void claim_each(BranchId id, const Steps& steps) {
    facts().spend(1);
    for (const Move& move : steps.moves) claim({&move.message, 1});
    for (const PointIndex entry : steps.entries) {
      Steps one;
      one.entries.push_back(entry);
      claim(facts().offered(id, one));
    }
  }

  bool is_deterministic_alone(BranchId id) try {
    const PackedSystem& system = facts().system();
    if (!unlocked_) unlocked_ = without_locks(system.protocol());
    Protocol& protocol = *unlocked_;
    protocol.main = system.tables().stacks[facts()[id].points.front().folded].top;
    // These have their own limit on work, and so cannot cost the other arguments their result.
    if (!exploring_) exploring_.emplace(system);
    exploring_->spend(10 * (protocol.terms.size() + protocol.messages.size()));
    PackedSystem own(protocol, system.alphabet(),
                     build_branch_tables(protocol, Sharing::alike_terms, {}));
    LoneBranchSystem lone(own, *exploring_);
    const Exploration explored = explore(lone, {max_quick_states});
    return !lone.mixes_messages() && minimize_if_deterministic(explored).has_value();
  } catch (const TooLarge&) {
    return false;
  }

  bool explores_branches_;
  std::optional<Protocol> unlocked_;
  std::optional<BranchFacts> exploring_;
  IdVector<SymbolId, std::size_t> owner_;
  std::size_t rivals_ = 0;
  /// Claims from before this one no longer count.
  std::size_t first_rival_ = 0;
  std::vector<SymbolId> claimed_twice_;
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
    return Overlaps(facts, /*explores_branches=*/false).of(BranchTables::main).contested.empty();
  } catch (const TooLarge&) {
    return false;
  }
}

std::vector<SymbolId> contested_symbols(const PackedSystem& system) {
  const BranchFacts facts(system);
  return Overlaps(facts, /*explores_branches=*/!system.has_data()).of(BranchTables::main).contested;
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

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

/// A function from branches to results, computed on demand and cached. work_out() calls of() for
/// the branches of a fork, so it recurses as deep as forks nest.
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

/// One branch on its own, with nothing locked, for testing whether it is deterministic.
///
/// Each message that reads or writes the DCS gets labels of its own, and a finished branch has a
/// different finality from one that can end but could go on. Two states that are equivalent here
/// are therefore also equivalent beside any other branches, under any DCS, and inside a `catch`.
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

  /// Whether some state offered one symbol through two messages that may differ in their use of the
  /// DCS. Their labels differ, so the graph does not show that conflict.
  bool mixes_messages() const { return mixes_messages_; }

 private:
  PackedSystem& unlocked_;
  const BranchFacts& whole_;
  std::map<std::pair<SymbolId, std::optional<MessageId>>, LabelId> labels_;
  Successors ignored_;
  bool mixes_messages_ = false;
};

struct BranchOffers {
  /// The messages that the branch may offer in a state where it can end. They compete with whatever
  /// follows the branch's fork.
  Messages at_an_end;
  /// The symbols that the branch may offer twice.
  std::vector<SymbolId> contested;
};

/// Finds the symbols that a branch may offer twice. At each point, it divides the messages that may
/// be next into groups, such as one for each branch of the point's fork. A symbol is contested if
/// it occurs in two groups.
class Overlaps final : public BranchPass<BranchOffers> {
 public:
  Overlaps(const BranchFacts& facts, bool explores_branches)
      : BranchPass(facts),
        explores_branches_(explores_branches),
        last_group_(facts.system().alphabet().symbols.size()) {}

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
      first_group_ = group_ + 1;
      for (const ForkBranch inner : point.fork) add_group(facts().messages(inner.branch));
      add_groups(id, point.escapes);

      // Once it can end, what follows it is next too, beside what the branches offer at their ends.
      first_group_ = group_ + 1;
      for (const ForkBranch inner : point.fork) add_group(of(inner.branch).at_an_end);
      add_groups(id, point.escapes);
      add_groups(id, point.steps);

      if (!point.can_end) continue;
      for (const ForkBranch inner : point.fork)
        llvm::append_range(at_an_end, of(inner.branch).at_an_end);
      for (const Steps* steps : {&point.escapes, &point.steps})
        llvm::append_range(at_an_end, facts().offered(id, *steps));
    }
    std::vector<SymbolId> contested = std::exchange(contested_, {});
    if (explores_branches_ && inside.empty() && !contested.empty() && is_deterministic_alone(id))
      contested.clear();
    llvm::append_range(contested, inside);
    return {sorted_set(std::move(at_an_end)), sorted_set(std::move(contested))};
  }

  /// Adds a group of messages, and notes each symbol that an earlier group of this comparison has
  /// too.
  void add_group(std::span<const MessageId> messages) {
    ++group_;
    for (const MessageId message : messages) {
      const auto& symbols = facts().system().alphabet().symbols_of[message];
      facts().spend(symbols.size());
      for (const SymbolId symbol : symbols) {
        const std::size_t previous = std::exchange(last_group_[symbol], group_);
        if (previous >= first_group_ && previous != group_) contested_.push_back(symbol);
      }
    }
  }

  /// Adds a group for each move of `steps`, and one for each fork that they may enter. The overlaps
  /// within such a fork are found at its own point.
  void add_groups(BranchId id, const Steps& steps) {
    facts().spend(1);
    for (const Move& move : steps.moves) add_group({&move.message, 1});
    for (const PointIndex entry : steps.entries) {
      Steps one;
      one.entries.push_back(entry);
      add_group(facts().offered(id, one));
    }
  }

  /// Whether exploring the branch on its own proves it deterministic. False if it is too large.
  bool is_deterministic_alone(BranchId id) try {
    const PackedSystem& system = facts().system();
    if (!unlocked_) unlocked_ = without_locks(system.protocol());
    Protocol& protocol = *unlocked_;
    protocol.main = system.tables().stacks[facts()[id].points.front().folded].top;
    // Explorations have a limit on work of their own, so that they cannot exhaust that of the pass.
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
  /// The number of the last group that had each symbol. Groups are numbered from 1.
  IdVector<SymbolId, std::size_t> last_group_;
  std::size_t group_ = 0;
  /// The first group of the current comparison. Earlier groups are ignored.
  std::size_t first_group_ = 0;
  std::vector<SymbolId> contested_;
};

/// Whether a branch may reach a state with no free offer, separately for states in which it can and
/// cannot end.
struct Blocking {
  bool where_it_can_end = false;
  bool where_it_cannot = false;
};

/// Finds where a branch may have no free offer. A fork has none only if none of its branches has.
class BlockingPass final : public BranchPass<Blocking> {
 public:
  using BranchPass::BranchPass;

 private:
  Blocking work_out(BranchId id) override {
    const auto has_free = [&](const Steps& steps) {
      return llvm::any_of(facts().offered(id, steps),
                          [&](MessageId each) { return facts().system().is_free(each); });
    };
    Blocking blocking;
    for (const Point& point : facts()[id].points) {
      bool all_block = !has_free(point.escapes);
      Blocking fork{true, false};
      for (const ForkBranch inner : point.fork) {
        const Blocking each = of(inner.branch);
        all_block = all_block && (each.where_it_can_end || each.where_it_cannot);
        fork = {fork.where_it_can_end && each.where_it_can_end,
                fork.where_it_cannot || each.where_it_cannot};
      }
      if (!all_block) continue;
      blocking.where_it_cannot |= fork.where_it_cannot;
      if (fork.where_it_can_end && !has_free(point.steps))
        (point.can_end ? blocking.where_it_can_end : blocking.where_it_cannot) = true;
    }
    return blocking;
  }
};

/// Follows the free messages from the start of a branch, and marks them as fired. The result for a
/// branch is whether they can bring it to a point where it can end.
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
      // A handler that starts with a fork is entered only by a message of that fork. So visit the
      // fork's branches, but do not assume that what follows the fork is reached.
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
  return !BlockingPass(facts).of(BranchTables::main).where_it_cannot;
}

IdVector<MessageId, bool> surely_live_messages(const BranchFacts& facts) {
  FreePaths paths(facts);
  paths.of(BranchTables::main);
  return std::move(paths).fired();
}

}  // namespace gtc

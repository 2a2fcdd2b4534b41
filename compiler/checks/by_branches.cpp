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

/// Whether one branch is deterministic on its own. `unlocked` is that branch with nothing locked,
/// and `whole` is for the protocol that it comes from. Throws TooLarge.
///
/// Each message that reads or writes the DCS gets labels of its own, and a finished branch has a
/// different finality from one that can end but could go on. Two states that are equivalent here
/// are therefore also equivalent beside any other branches, under any DCS, and inside a `catch`.
bool is_deterministic_branch(PackedSystem& unlocked, const BranchFacts& whole) {
  const ConstraintStore& store = whole.system().store();
  std::map<std::pair<SymbolId, std::optional<MessageId>>, LabelId> labels;
  Successors ignored;
  // Set if some state offers one symbol through two messages that may differ in their use of the
  // DCS. Their labels differ, so the graph does not show that conflict.
  bool mixes_messages = false;
  const auto expand = [&](Words state, Successors& out) {
    constexpr GuardId finished{2};
    const std::vector<Offer> offers = unlocked.offers(state);
    std::map<SymbolId, LabelId> taken;
    for (const Offer& offer : offers) {
      const bool uses_store =
          store.can_lock(offer.message) || !store.effects(offer.message).empty();
      const auto user = uses_store ? std::optional(offer.message) : std::nullopt;
      for (const SymbolId symbol : unlocked.alphabet().symbols_of[offer.message]) {
        whole.spend(10 * (1 + state.size()));
        const LabelId label =
            labels.try_emplace({symbol, user}, id_at<LabelId>(labels.size())).first->second;
        mixes_messages |= taken.try_emplace(symbol, label).first->second != label;
        out.add(label, Words(offer.target));
      }
    }
    ignored.clear();
    return offers.empty() ? finished : unlocked.expand(state, ignored);
  };
  FunctionSystem lone(
      {unlocked.width(), unlocked.initial(), unlocked.remedy(), {}, unlocked.least_states()},
      expand);
  const Exploration explored = explore(lone, {max_quick_states});
  return !mixes_messages && minimize_if_deterministic(explored).has_value();
}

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
class Overlaps {
 public:
  Overlaps(const PackedSystem& system, bool explores_branches)
      : facts_(system),
        explores_branches_(explores_branches),
        offers_(system.tables().branches.size()),
        last_group_(system.alphabet().symbols.size()) {}

  std::vector<SymbolId> find() && {
    for (const BranchId id : facts_.system().tables().innermost_first) offers_[id] = work_out(id);
    return std::move(offers_[BranchTables::main].contested);
  }

 private:
  BranchOffers work_out(BranchId id) {
    std::vector<SymbolId> inside;
    for (const Point& point : facts_[id].points) {
      for (const ForkBranch inner : point.fork) {
        facts_.spend(offers_[inner.branch].contested.size());
        llvm::append_range(inside, offers_[inner.branch].contested);
      }
    }
    Messages at_an_end;
    for (const Point& point : facts_[id].points) {
      // While the fork runs, any message of one branch may be next beside any of another, and
      // beside the escapes.
      first_group_ = group_ + 1;
      for (const ForkBranch inner : point.fork) add_group(facts_.messages(inner.branch));
      add_groups(id, point.escapes);

      // Once it can end, what follows it is next too, beside what the branches offer at their ends.
      first_group_ = group_ + 1;
      for (const ForkBranch inner : point.fork) add_group(offers_[inner.branch].at_an_end);
      add_groups(id, point.escapes);
      add_groups(id, point.steps);

      if (!point.can_end) continue;
      for (const ForkBranch inner : point.fork)
        llvm::append_range(at_an_end, offers_[inner.branch].at_an_end);
      for (const Steps* steps : {&point.escapes, &point.steps})
        llvm::append_range(at_an_end, facts_.offered(id, *steps));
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
      const auto& symbols = facts_.system().alphabet().symbols_of[message];
      facts_.spend(symbols.size());
      for (const SymbolId symbol : symbols) {
        const std::size_t previous = std::exchange(last_group_[symbol], group_);
        if (previous >= first_group_ && previous != group_) contested_.push_back(symbol);
      }
    }
  }

  /// Adds a group for each move of `steps`, and one for each fork that they may enter. The overlaps
  /// within such a fork are found at its own point.
  void add_groups(BranchId id, const Steps& steps) {
    facts_.spend(1);
    for (const Move& move : steps.moves) add_group({&move.message, 1});
    for (const PointIndex entry : steps.entries) {
      Steps one;
      one.entries.push_back(entry);
      add_group(facts_.offered(id, one));
    }
  }

  /// Whether exploring the branch on its own proves it deterministic. False if it is too large.
  bool is_deterministic_alone(BranchId id) try {
    const PackedSystem& system = facts_.system();
    if (!unlocked_) unlocked_ = without_locks(system.protocol());
    Protocol& protocol = *unlocked_;
    protocol.main = system.tables().stacks[facts_[id].points.front().folded].top;
    // Explorations have a limit on work of their own, so that they cannot exhaust that of the pass.
    if (!exploring_) exploring_.emplace(system);
    exploring_->spend(10 * (protocol.terms.size() + protocol.messages.size()));
    PackedSystem own(protocol, system.alphabet(), Budget());
    return is_deterministic_branch(own, *exploring_);
  } catch (const TooLarge&) {
    return false;
  }

  const BranchFacts facts_;
  bool explores_branches_;
  IdVector<BranchId, BranchOffers> offers_;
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

/// Finds where a branch may have no free offer, given the `results` for the branches of its forks.
/// A fork has none only if none of its branches has.
Blocking find_blocking(const BranchFacts& facts, BranchId id,
                       const IdVector<BranchId, Blocking>& results) {
  const auto has_free = [&](const Steps& steps) {
    return llvm::any_of(facts.offered(id, steps),
                        [&](MessageId each) { return facts.system().is_free(each); });
  };
  Blocking blocking;
  for (const Point& point : facts[id].points) {
    bool all_block = !has_free(point.escapes);
    Blocking fork{true, false};
    for (const ForkBranch inner : point.fork) {
      const Blocking each = results[inner.branch];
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

/// Follows the free messages from the start of a branch, and marks them in `fired`. Returns whether
/// they can bring it to a point where it can end, and caches that in `results`. Recurses as deep as
/// forks nest.
bool follow_free_paths(const PackedSystem& system, BranchId id, IdVector<MessageId, bool>& fired,
                       IdVector<BranchId, std::optional<bool>>& results) {
  if (results[id].has_value()) return *results[id];
  const Branch& branch = system.tables().branches[id];
  std::vector<PointIndex> work{0};
  const auto follow_moves = [&](const Steps& steps) {
    for (const Move& move : steps.moves) {
      if (!system.is_free(move.message)) continue;
      fired[move.message] = true;
      work.push_back(move.target);
    }
  };
  const auto follow_fork = [&](const Point& point) {
    bool can_leave = true;
    for (const ForkBranch inner : point.fork)
      can_leave &= follow_free_paths(system, inner.branch, fired, results);
    return can_leave;
  };
  bool can_end = false;
  for (std::vector<bool> seen(branch.points.size()); !work.empty();) {
    const PointIndex at = work.back();
    work.pop_back();
    if (seen[at]) continue;
    seen[at] = true;
    const Point& point = branch.points[at];
    follow_moves(point.escapes);
    // A handler that starts with a fork is entered only by a message of that fork. So visit the
    // fork's branches, but do not assume that what follows the fork is reached.
    for (const PointIndex entry : point.escapes.entries) follow_fork(branch.points[entry]);
    if (!follow_fork(point)) continue;
    follow_moves(point.steps);
    llvm::append_range(work, point.steps.entries);
    can_end = can_end || point.can_end;
  }
  return results[id].emplace(can_end);
}

}  // namespace

bool has_disjoint_offers(const PackedSystem& system) try {
  return Overlaps(system, /*explores_branches=*/false).find().empty();
} catch (const TooLarge&) {
  return false;
}

std::vector<SymbolId> contested_symbols(const PackedSystem& system) {
  return Overlaps(system, /*explores_branches=*/!system.has_data()).find();
}

bool always_has_free_offer(const BranchFacts& facts) {
  const BranchTables& tables = facts.system().tables();
  IdVector<BranchId, Blocking> results(tables.branches.size());
  for (const BranchId id : tables.innermost_first) results[id] = find_blocking(facts, id, results);
  return !results[BranchTables::main].where_it_cannot;
}

IdVector<MessageId, bool> surely_live_messages(const BranchFacts& facts) {
  const PackedSystem& system = facts.system();
  IdVector<MessageId, bool> fired(system.protocol().messages.size());
  IdVector<BranchId, std::optional<bool>> results(system.tables().branches.size());
  follow_free_paths(system, BranchTables::main, fired, results);
  return fired;
}

}  // namespace gtc

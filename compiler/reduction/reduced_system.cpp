#include "compiler/reduction/reduced_system.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

/// Marks the points of a branch from which it can get to `message`, ignoring locks. The messages of
/// the fork that is running at a point count only if that fork can be entered again.
std::vector<bool> points_before(const BranchFacts& facts, MessageId message, BranchId id) {
  const std::vector<Point>& points = facts[id].points;
  std::vector<std::vector<PointIndex>> sources(points.size());
  std::vector<PointIndex> work;
  for (PointIndex at = 0; at < points.size(); ++at) {
    if (!points[at].fork.empty()) sources[points[at].after_fork].push_back(at);
    for (const Steps* steps : {&points[at].steps, &points[at].escapes}) {
      facts.spend(1 + steps->moves.size() + steps->entries.size() + points[at].fork.size());
      for (const PointIndex entry : steps->entries) sources[entry].push_back(at);
      for (const Move& move : steps->moves) {
        sources[move.target].push_back(at);
        if (move.message == message) work.push_back(at);
      }
    }
  }
  const auto has_message = [&](ForkBranch inner) {
    return std::ranges::binary_search(facts.messages(inner.branch), message);
  };
  for (PointIndex at = 0; at < points.size(); ++at) {
    if (llvm::any_of(points[at].fork, has_message)) llvm::append_range(work, sources[at]);
  }

  std::vector<bool> found(points.size());
  while (!work.empty()) {
    const PointIndex at = work.back();
    work.pop_back();
    if (!found[at]) llvm::append_range(work, sources[at]);
    found[at] = true;
  }
  return found;
}

}  // namespace

ReducedSystem::ReducedSystem(const BranchFacts& facts)
    : facts_(facts),
      system_(facts.system()),
      dependence_(facts),
      places_(system_.protocol().messages.size()),
      running_of_(system_.tables().branches.size()),
      last_set_(places_.size()) {
  for (const BranchId branch : system_.tables().branches.ids()) {
    for (const MessageId message : facts.messages(branch)) places_[message].push_back(branch);
  }
}

void ReducedSystem::find_running(Words state) {
  for (const Running& each : running_) running_of_[each.branch].clear();
  running_ = {{BranchTables::main, 0}};
  for (std::size_t i = 0; i < running_.size(); ++i) {
    Running& each = running_[i];
    const Point& point = PackedSystem::point_at(facts_[each.branch], state, each.offset);
    each.point = &point;
    each.first_inner = running_.size();
    each.steps = sorted_set(facts_.offered(each.branch, point.steps));
    each.escapes = sorted_set(facts_.offered(each.branch, point.escapes));
    running_of_[each.branch].push_back(i);
    for (const ForkBranch inner : point.fork)
      running_.push_back({inner.branch, running_[i].offset + inner.offset});
  }
  for (Running& each : llvm::reverse(running_))
    each.can_leave_fork = std::ranges::all_of(inner_of(each), &Running::can_end);
}

void ReducedSystem::add(MessageId message) {
  if (std::exchange(last_set_[message], set_) != set_) work_.push_back(message);
}

void ReducedSystem::add_next(Running& branch) {
  if (std::exchange(branch.next_added_to, set_) == set_) return;
  facts_.spend(branch.steps.size() + branch.escapes.size());
  for (const MessageId message : llvm::concat<MessageId>(branch.steps, branch.escapes))
    add(message);
}

void ReducedSystem::add_all_next(Running& branch) {
  if (std::exchange(branch.all_added_to, set_) == set_) return;
  facts_.spend(branch.point->fork.size());
  add_next(branch);
  for (Running& inner : inner_of(branch)) add_all_next(inner);
}

void ReducedSystem::add_blocking_branch(const Running& outer) {
  facts_.spend(outer.point->fork.size());
  // Any branch that cannot end will do. Prefer one whose messages are in the set already.
  Running& inner = *std::ranges::min_element(inner_of(outer), {}, [&](const Running& each) {
    return std::pair(each.can_end(), each.next_added_to != set_);
  });
  assert(!inner.can_end() && "a fork that cannot be left has a branch that cannot end");
  add_next(inner);
  if (!inner.can_leave_fork) add_blocking_branch(inner);
}

void ReducedSystem::add_for_branch(Running& branch, MessageId message) {
  add_next(branch);
  if (branch.point->fork.empty()) return;
  const bool follows = std::ranges::binary_search(branch.steps, message);
  if (std::ranges::binary_search(branch.escapes, message) || (follows && branch.can_leave_fork)) {
    add_all_next(branch);
  } else if (follows) {
    add_blocking_branch(branch);
  }
}

Messages ReducedSystem::grow(Words state, llvm::ArrayRef<MessageId> seeds, std::size_t most) {
  const auto add_one = [this](MessageId message) { add(message); };
  ++set_;
  work_.clear();
  for (const MessageId seed : seeds) add(seed);
  Messages enabled;
  while (!work_.empty() && enabled.size() < most) {
    const MessageId message = work_.back();
    work_.pop_back();
    if (system_.alphabet().symbols_of[message].empty()) continue;
    if (!system_.store().is_unlocked(state, message)) {
      dependence_.for_each_enabler(state, message, add_one);
      continue;
    }
    if (std::ranges::binary_search(enabled_, message)) {
      enabled.push_back(message);
      dependence_.for_each_dependent(message, add_one);
    }
    for (const BranchId branch : places_[message]) {
      facts_.spend(1 + running_of_[branch].size());
      for (const std::size_t i : running_of_[branch]) add_for_branch(running_[i], message);
    }
  }
  return sorted_set(std::move(enabled));
}

std::vector<Word> ReducedSystem::stale_bits(Words state) {
  const auto can_come = [&](MessageId message) {
    return llvm::any_of(places_[message], [&](BranchId branch) {
      facts_.spend(1 + running_of_[branch].size());
      return llvm::any_of(running_of_[branch], [&](std::size_t i) -> bool {
        std::vector<bool>& points = points_before_[{message, branch}];
        if (points.empty()) points = points_before(facts_, message, branch);
        const auto point = running_[i].point - facts_[branch].points.data();
        return points[static_cast<std::size_t>(point)];
      });
    });
  };
  const ConstraintStore& store = system_.store();
  std::vector<Word> stale(state.size());
  const auto consider = [&](std::uint32_t bit, MessageId subject) {
    if (read_bits(state, bit, 1) != 0 && !can_come(subject))
      write_bits(std::span(stale), bit, 1, 1);
  };
  for (const ConstraintId id : store.constraints()) {
    const Constraint& constraint = system_.protocol().constraints[id];
    facts_.spend(constraint.awaited.size());
    for (const MessageId awaited : constraint.awaited)
      consider(store.bit(id, awaited), constraint.subject);
  }
  return stale;
}

GuardId ReducedSystem::expand(Words state, Successors& out) {
  offers_ = system_.offers(state);
  facts_.spend(offers_.size() * (1 + width()));
  enabled_.clear();
  for (const Offer& offer : offers_) {
    if (!offer.is_locked && !system_.alphabet().symbols_of[offer.message].empty())
      enabled_.push_back(offer.message);
  }
  enabled_ = sorted_set(std::move(enabled_));
  find_running(state);

  // Without goals, try each enabled message as the seed, and keep the smallest set. A set that
  // grow() cut short is never smaller, so it is never kept. With goals, it is cut short only once
  // it has every enabled message.
  Messages taken = goals_.empty() ? enabled_ : grow(state, goals_, enabled_.size());
  for (std::size_t i = 0; goals_.empty() && i < enabled_.size() && taken.size() > 1; ++i) {
    Messages other = grow(state, enabled_[i], taken.size());
    if (other.size() < taken.size()) taken = std::move(other);
  }
  assert((!goals_.empty() || taken.empty() == enabled_.empty()) && "reduction adds no dead end");
  const std::vector<Word> stale = stale_bits(state);
  for (const Offer& offer : offers_) {
    if (!std::ranges::binary_search(taken, offer.message)) continue;
    for (const SymbolId symbol : system_.alphabet().symbols_of[offer.message]) {
      std::vector<Word> target = system_.target(offer, symbol);
      for (std::size_t i = 0; i < target.size(); ++i) target[i] &= ~stale[i];
      out.add(PackedSystem::label_of(symbol), Words(target));
    }
  }
  return running_.front().can_end() ? GuardId::always : GuardId::never;
}

}  // namespace gtc

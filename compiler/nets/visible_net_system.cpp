#include "compiler/nets/visible_net_system.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <utility>

namespace gtc {

// Note [Silent steps]
//
// A mined net has several silent transitions for each activity, and its parallel parts multiply
// them. So a search for a goal (a visible transition, or a final marking) fires only the silent
// transitions of a stubborn set. That set starts with transitions of which any path to the goal
// must fire one. For each member that is disabled, it has the givers to one input that lacks
// tokens. For each member that is enabled, it has the takers from all its inputs. The first member
// on any path to the goal is then enabled already, and can be moved to the front of that path. The
// transitions that are left out can still fire afterwards.

VisibleNetSystem::VisibleNetSystem(const Net& net, TransitionLabels labels, const Budget& budget)
    : NetSystem(net, std::move(labels), budget),
      givers_(net.places.size()),
      takers_(net.places.size()),
      is_in_set_(net.transitions.size()) {
  for (std::size_t i = 0; i < net.transitions.size(); ++i) {
    if (!net.transitions[i].is_silent) continue;
    for (const auto& [place, count] : net.transitions[i].gives) givers_[place].push_back(i);
    for (const auto& [place, count] : net.transitions[i].takes) takers_[place].push_back(i);
  }
}

void VisibleNetSystem::add(llvm::ArrayRef<std::size_t> transitions) {
  spend(1 + transitions.size());
  for (const std::size_t each : transitions) {
    if (!is_in_set_[each]) set_.push_back(each);
    is_in_set_[each] = true;
  }
}

void VisibleNetSystem::close() {
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the set
  for (std::size_t done = 0; done < set_.size(); ++done) {
    if (const std::optional<PlaceId> empty = lacking_input(set_[done])) {
      add(givers_[*empty]);
      continue;
    }
    for (const auto& [place, count] : net().transitions[set_[done]].takes) add(takers_[place]);
  }
}

bool VisibleNetSystem::search(llvm::function_ref<bool(std::uint32_t)> visit) {
  assert(set_.empty() && "each search leaves the stubborn set empty");
  llvm::SmallVector<std::uint32_t> queue = starts_;
  llvm::DenseSet<std::uint32_t> seen(starts_.begin(), starts_.end());
  for (std::size_t done = 0; done < queue.size(); ++done) {
    const std::uint32_t marking = queue[done];
    load(marking);
    if (visit(marking)) return true;
    close();
    for (const std::size_t each : set_) {
      is_in_set_[each] = false;
      if (!net().transitions[each].is_silent || lacking_input(each)) continue;
      if (const std::uint32_t next = fire(marking, each); seen.insert(next).second)
        queue.push_back(next);
    }
    set_.clear();
  }
  return false;
}

/// On the way to a dead end, each enabled transition must fire or lose a token to another.
bool VisibleNetSystem::seeks_dead_end(std::uint32_t marking) {
  const std::vector<std::size_t> open = enabled(marking);
  add(llvm::ArrayRef(open).take_front());
  return open.empty();
}

bool VisibleNetSystem::seeks(const Marking& goal, std::uint32_t marking) {
  for (const auto& [place, count] : goal) {
    if (net().has_final_count(place, tokens(place), count)) continue;
    add(tokens(place) < count ? givers_[place] : takers_[place]);
    return false;
  }
  const std::vector<PlaceId> marked = marked_places(marking);
  const auto extra = llvm::find_if(marked, [&](PlaceId place) { return !goal.contains(place); });
  if (extra != marked.end()) add(takers_[*extra]);
  return extra == marked.end();
}

void VisibleNetSystem::start_from(llvm::ArrayRef<Words> markings, std::size_t max_markings) {
  // A search that passed a limit has left its stubborn set behind.
  for (; !set_.empty(); set_.pop_back()) is_in_set_[set_.back()] = false;
  forget(max_markings);
  starts_.clear();
  for (const Words each : markings) starts_.push_back(number_of(each));
}

void VisibleNetSystem::add_steps(std::size_t transition, Successors& out) {
  search([&](std::uint32_t marking) {
    if (!lacking_input(transition)) add_successor(marking, transition, out);
    add(transition);
    return false;
  });
}

bool VisibleNetSystem::can_fire(std::size_t transition) {
  return search([&](std::uint32_t /*marking*/) {
    if (!lacking_input(transition)) return true;
    add(transition);
    return false;
  });
}

bool VisibleNetSystem::can_end() {
  if (net().finals.empty())
    return search([&](std::uint32_t marking) { return seeks_dead_end(marking); });
  return llvm::any_of(net().finals, [&](const Marking& goal) {
    return search([&](std::uint32_t marking) { return seeks(goal, marking); });
  });
}

GuardId VisibleNetSystem::expand(Words state, Successors& out) {
  starts_ = {number_of(state)};
  for (std::size_t each = 0; each < net().transitions.size(); ++each) {
    if (!net().transitions[each].is_silent) add_steps(each, out);
  }
  return can_end() ? GuardId::always : GuardId::never;
}

}  // namespace gtc

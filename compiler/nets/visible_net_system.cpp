#include "compiler/nets/visible_net_system.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace gtc {

// Note [Silent steps]
//
// A mined net has several silent transitions for each activity, and its parallel parts multiply
// them. So each search for a goal fires only a stubborn set: it has a transition that any way to
// the goal must fire, the givers to one empty input of each member that is disabled, and the takers
// from the inputs of each that is enabled. The first member on any such way is then enabled
// already, and can go first. What is left out can still fire afterwards.

VisibleNetSystem::VisibleNetSystem(const Net& net, std::vector<LabelId> labels,
                                   const Budget& budget)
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

bool VisibleNetSystem::search(std::uint32_t start, llvm::function_ref<bool(std::uint32_t)> visit) {
  llvm::SmallVector<std::uint32_t> queue{start};
  llvm::SmallDenseSet<std::uint32_t> seen{start};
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

/// Any transition that is enabled must fire, or lose a token to another.
bool VisibleNetSystem::seeks_dead_end(std::uint32_t marking) {
  const std::vector<std::size_t> open = enabled(marking);
  add(llvm::makeArrayRef(open).take_front());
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

GuardId VisibleNetSystem::expand(Words state, Successors& out) {
  const std::uint32_t start = number_of(state);
  for (std::size_t each = 0; each < net().transitions.size(); ++each) {
    if (net().transitions[each].is_silent) continue;
    search(start, [&](std::uint32_t marking) {
      if (!lacking_input(each)) add_successor(marking, each, out);
      add(each);
      return false;
    });
  }
  const auto is_reached = [&](const Marking& goal) {
    return search(start, [&](std::uint32_t marking) { return seeks(goal, marking); });
  };
  const bool is_final =
      net().finals.empty()
          ? search(start, [&](std::uint32_t marking) { return seeks_dead_end(marking); })
          : llvm::any_of(net().finals, is_reached);
  return is_final ? GuardId::always : GuardId::never;
}

}  // namespace gtc

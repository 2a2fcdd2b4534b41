#include "tests/reference/store.h"

#include <algorithm>

namespace reference {
namespace {

std::set<Index> awaited_by(const Constraint& constraint) {
  std::set<Index> awaited;
  for (const auto& all : constraint.condition) awaited.insert(all.begin(), all.end());
  return awaited;
}

}  // namespace

Store initial_store(const Spec& spec) {
  Store store;
  for (const Constraint& each : spec.constraints) {
    store.push_back(each.initially_unlocked ? awaited_by(each) : std::set<Index>());
  }
  store.emplace_back();
  return store;
}

bool is_unlocked(const Spec& spec, const Store& store, Index message) {
  if (spec.messages[message].labels.empty() && !store.back().contains(message)) return false;
  for (Index i = 0; i < spec.constraints.size(); ++i) {
    const auto holds = [&](const auto& all) { return std::ranges::includes(store[i], all); };
    const Constraint& constraint = spec.constraints[i];
    if (constraint.subject == message && std::ranges::none_of(constraint.condition, holds))
      return false;
  }
  return true;
}

bool overlap(const std::set<Index>& first, const std::set<Index>& second) {
  return std::ranges::find_first_of(first, second) != first.end();
}

Store fired(const Spec& spec, Store store, Index message, const std::set<Index>& symbol) {
  store.back().erase(message);
  for (const Timer& timer : spec.timers) {
    if (timer.timeout && overlap(timer.starts, symbol)) store.back().insert(*timer.timeout);
  }
  for (Index i = 0; i < spec.constraints.size(); ++i) {
    const Constraint& constraint = spec.constraints[i];
    if (constraint.subject == message || constraint.since.contains(message)) {
      store[i].clear();
    } else if (awaited_by(constraint).contains(message)) {
      store[i].insert(message);
    }
  }
  return store;
}

}  // namespace reference

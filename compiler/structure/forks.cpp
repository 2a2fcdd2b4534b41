#include "compiler/structure/forks.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/automata/minimize.h"

namespace gtc {

using LabelSet = std::set<LabelId>;

/// The part of an automaton that some labels reach from a continuation, which is its state 0.
struct ForkFinder::Region {
  LabelSet labels;
  llvm::DenseSet<std::pair<std::uint32_t, std::uint32_t>> concurrent = {};
  /// Its states are final where something else than the labels can follow.
  Automaton inside = {};
  /// What that is. It is absent if it is not the same everywhere.
  std::optional<Continuation> after = {};
};

namespace {

/// The states that `labels` reach from `start`, numbered afresh.
Automaton part_from(const Automaton& whole, StateId start, const LabelSet& labels) {
  Automaton part;
  std::vector<StateId> order{start};
  std::map<StateId, StateId> numbers{{start, Automaton::initial}};
  for (std::size_t done = 0; done < order.size(); ++done) {
    std::vector<Edge> edges;
    for (const Edge edge : whole.edges(order[done])) {
      if (!labels.contains(edge.label)) continue;
      const auto [entry, is_new] = numbers.try_emplace(edge.target, id_at<StateId>(order.size()));
      if (is_new) order.push_back(edge.target);
      edges.push_back({edge.label, entry->second});
    }
    part.add_state(whole.finality(order[done]), edges);
  }
  return part;
}

/// Whether `labels` lead from `start` to a final state. `tried` has states from which they do not.
bool reaches_end(const Automaton& region, StateId start, const LabelSet& labels,
                 std::set<StateId>& tried) {
  for (std::vector pending{start}; !pending.empty();) {
    const StateId state = pending.back();
    pending.pop_back();
    if (!tried.insert(state).second) continue;
    if (region.is_final(state)) return true;
    for (const Edge edge : region.edges(state)) {
      if (labels.contains(edge.label)) pending.push_back(edge.target);
    }
  }
  return false;
}

/// A state that the labels outside `own` lead to, and in which their branches can all end. If none
/// can end, it is any state that they lead to.
std::optional<StateId> where_others_wait(const Automaton& region, const LabelSet& own,
                                         bool can_end) {
  std::set<StateId> tried;
  std::vector<StateId> order{Automaton::initial};
  std::set<StateId> met;
  for (std::size_t done = 0; done < order.size(); ++done) {
    for (const Edge edge : region.edges(order[done])) {
      if (own.contains(edge.label) || !met.insert(edge.target).second) continue;
      if (!can_end || reaches_end(region, edge.target, own, tried)) return edge.target;
      order.push_back(edge.target);
    }
  }
  return std::nullopt;
}

/// Whether the region is the product of the branches. The finality of its state 0 is not compared.
bool is_product(const Automaton& region, const std::vector<Automaton>& branches) {
  using Tuple = std::vector<StateId>;
  IdVector<StateId, Tuple> tuples(region.state_count());
  tuples[Automaton::initial] = Tuple(branches.size());
  for (const StateId state : region.states()) {
    const Tuple tuple = tuples[state];
    std::size_t edge_count = 0;
    bool is_final = true;
    for (const auto [number, branch] : llvm::enumerate(branches)) {
      is_final &= branch.is_final(tuple[number]);
      for (const Edge edge : branch.edges(tuple[number])) {
        ++edge_count;
        const std::optional<StateId> target = region.after(state, edge.label);
        Tuple next = tuple;
        next[number] = edge.target;
        if (!target || (!tuples[*target].empty() && tuples[*target] != next)) return false;
        tuples[*target] = std::move(next);
      }
    }
    if (edge_count != region.edges(state).size() ||
        (state != Automaton::initial && is_final != region.is_final(state)))
      return false;
  }
  return true;
}

/// Takes `part` out of `whole`, if it is all there.
bool subtract(Continuation& whole, const Continuation& part) {
  if (!std::ranges::includes(whole.edges, part.edges) || (part.can_end && !whole.can_end))
    return false;
  std::erase_if(whole.edges,
                [&](Edge each) { return std::ranges::binary_search(part.edges, each); });
  whole.can_end &= !part.can_end;
  return true;
}

}  // namespace

Continuation continuation_of(const Automaton& automaton, StateId state) {
  const Edges edges = automaton.edges(state);
  return {{edges.begin(), edges.end()}, automaton.is_final(state)};
}

bool ForkFinder::spend(std::size_t steps) {
  steps_ -= std::min(steps_, steps);
  return steps_ > 0;
}

/// Two loops on one state read better as a repeated choice, so they do not count.
bool ForkFinder::are_concurrent(std::optional<StateId> source, Edge first, Edge second) const {
  if (first.target == second.target && first.target == source.value_or(first.target)) return false;
  const std::optional<StateId> both = automaton_.after(first.target, second.label);
  return both && both == automaton_.after(second.target, first.label);
}

/// Returns whether that has added a label to the region.
bool ForkFinder::note_concurrent(std::optional<StateId> source, const std::vector<Edge>& edges,
                                 Region& region) {
  const std::size_t known = region.labels.size();
  for (const Edge first : edges) {
    if (!region.labels.contains(first.label) || !spend(edges.size())) continue;
    for (const Edge second : edges) {
      if (first == second || !are_concurrent(source, first, second)) continue;
      region.labels.insert(second.label);
      region.concurrent.insert({index(first.label), index(second.label)});
      region.concurrent.insert({index(second.label), index(first.label)});
    }
  }
  return region.labels.size() > known;
}

/// Explores the region anew. Returns whether it has found further labels.
bool ForkFinder::grow(const Continuation& next, Region& region) {
  bool has_grown = false;
  region.inside = Automaton();
  region.after.emplace();
  std::vector<std::optional<StateId>> order{std::nullopt};
  std::map<StateId, StateId> numbers;
  for (std::size_t done = 0; done < order.size(); ++done) {
    const Continuation all = done == 0 ? next : continuation_of(automaton_, order[done].value());
    has_grown |= note_concurrent(order[done], all.edges, region);
    if (region.labels.size() < 2 || !spend(1)) return false;
    std::vector<Edge> inner;
    Continuation outer{{}, all.can_end};
    for (const Edge edge : all.edges) {
      if (!region.labels.contains(edge.label)) {
        outer.edges.push_back(edge);
        continue;
      }
      const auto [entry, is_new] = numbers.try_emplace(edge.target, id_at<StateId>(order.size()));
      if (is_new) order.emplace_back(edge.target);
      inner.push_back({edge.label, entry->second});
    }
    const bool is_exit = done > 0 && !outer.is_empty();
    region.inside.add_state(is_exit ? GuardId::always : GuardId::never, inner);
    if (!is_exit || !region.after) continue;
    if (region.after->is_empty()) region.after = outer;
    if (region.after != outer) region.after.reset();
  }
  return has_grown;
}

std::optional<Fork> ForkFinder::fork_in(const Region& region) {
  if (!region.after || region.labels.size() < 2 ||
      !spend(region.labels.size() * (region.labels.size() + region.inside.state_count())))
    return std::nullopt;
  Fork fork{{}, *region.after};
  for (LabelSet left = region.labels; !left.empty();) {
    std::vector<LabelId> group{left.extract(left.begin()).value()};
    for (std::size_t done = 0; done < group.size(); ++done) {
      std::erase_if(left, [&](LabelId other) {
        if (region.concurrent.contains({index(group[done]), index(other)})) return false;
        group.push_back(other);
        return true;
      });
    }
    const LabelSet own(group.begin(), group.end());
    const std::optional<StateId> start =
        where_others_wait(region.inside, own, /*can_end=*/!fork.after.is_empty());
    if (!start) return std::nullopt;
    fork.branches.push_back(minimize(part_from(region.inside, *start, own)));
  }
  return is_product(region.inside, fork.branches) ? std::optional(std::move(fork)) : std::nullopt;
}

std::vector<Fork> ForkFinder::take_forks(Continuation& next) {
  std::vector<Fork> forks;
  LabelSet tried;
  for (const Edge edge : std::vector(next.edges)) {
    if (tried.contains(edge.label) || !std::ranges::binary_search(next.edges, edge)) continue;
    Region region{{edge.label}};
    while (grow(next, region)) {
    }
    tried.insert(region.labels.begin(), region.labels.end());
    std::optional<Fork> fork = fork_in(region);
    if (!fork) continue;
    const auto is_optional = [](const Automaton& each) {
      return each.is_final(Automaton::initial);
    };
    if (llvm::all_of(fork->branches, is_optional) && !subtract(next, fork->after)) continue;
    std::erase_if(next.edges, [&](Edge each) { return region.labels.contains(each.label); });
    forks.push_back(std::move(*fork));
  }
  return forks;
}

}  // namespace gtc

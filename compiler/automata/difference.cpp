#include "compiler/automata/difference.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>

namespace gtc {
namespace {

/// Reading an edge is this much quicker than storing a word of a new set.
constexpr std::size_t edges_per_word = 8;

}  // namespace

std::uint32_t EquivalenceTest::intern(Words set) {
  spent_ += set.size();
  const std::uint32_t number = sets_.intern(set);
  if (number == parents_.size()) parents_.push_back(number);
  return number;
}

/// Merges the classes of two sets. Returns false if they were in one class already.
bool EquivalenceTest::unite(std::uint32_t first, std::uint32_t second) {
  const auto root = [&](std::uint32_t set) {
    for (; parents_[set] != set; set = parents_[set]) parents_[set] = parents_[parents_[set]];
    return set;
  };
  first = root(first);
  second = root(second);
  parents_[first] = second;
  return first != second;
}

/// Sets `edges` to those of a set, with numbers of sets as targets. Returns the set's finality.
GuardId EquivalenceTest::expand(std::uint32_t set, std::vector<Edge>& edges) {
  successors_.clear();
  edges.clear();
  const GuardId finality = subsets_.expand(sets_[set], successors_);
  for (const Successors::Entry& entry : successors_.entries()) {
    edges.push_back({entry.label, id_at<StateId>(intern(successors_.target(entry)))});
  }
  return finality;
}

Answer EquivalenceTest::differ(std::size_t pair, std::optional<LabelId> label, bool first_allows) {
  difference_ = {{}, label, first_allows};
  for (; pair != 0; pair = pairs_[pair].parent) difference_.trace.push_back(pairs_[pair].label);
  std::ranges::reverse(difference_.trace);
  return Answer::no;
}

Answer EquivalenceTest::are_equivalent(StateId first, StateId second) {
  pairs_ = {{intern(subsets_.singleton(first)), intern(subsets_.singleton(second)), 0, {}}};
  std::vector<Edge> left;
  std::vector<Edge> right;
  for (std::size_t next = 0; next < pairs_.size(); ++next) {
    if (spent_ + (subsets_.hidden_work() / edges_per_word) > budget_) return Answer::unknown;
    const Pair pair = pairs_[next];
    if (!unite(pair.first, pair.second)) continue;
    const GuardId left_finality = expand(pair.first, left);
    const GuardId right_finality = expand(pair.second, right);

    const auto [only_left, only_right] =
        std::ranges::mismatch(left, right, {}, &Edge::label, &Edge::label);
    if (only_left != left.end() &&
        (only_right == right.end() || only_left->label < only_right->label)) {
      return differ(next, only_left->label, true);
    }
    if (only_right != right.end()) return differ(next, only_right->label, false);
    if (left_finality != right_finality)
      return differ(next, std::nullopt, left_finality != GuardId::never);

    assert(left.size() == right.size() && "sets that do not differ have the same labels");
    for (std::size_t i = 0; i < left.size(); ++i) {
      pairs_.push_back({index(left[i].target), index(right[i].target), next, left[i].label});
    }
  }
  return Answer::yes;
}

bool tells_apart(const Automaton& graph, const Difference& difference, StateId first,
                 StateId second, std::size_t& budget) {
  const auto allows = [&](StateId start) -> std::optional<bool> {
    std::vector states{start};
    for (const LabelId label : difference.trace) {
      for (const StateId state : states)
        budget -= std::min(budget, graph.edges(state, label).size());
      if (budget == 0) return std::nullopt;
      states = follow(graph, states, label);
    }
    if (difference.label) return !follow(graph, states, *difference.label).empty();
    return llvm::any_of(states, [&](StateId state) { return graph.is_final(state); });
  };
  return allows(first) == difference.first_allows && allows(second) == !difference.first_allows;
}

}  // namespace gtc

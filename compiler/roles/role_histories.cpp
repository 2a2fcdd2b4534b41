#include "compiler/roles/role_histories.h"

#include <cassert>
#include <set>
#include <utility>

namespace gtc {

HistoryMatcher::Fit HistoryMatcher::fit(const RoleHistories& histories, LabelId label,
                                        Words positions) const {
  Fit found = Fit::yes;
  for (const RoleId role : routes_[label].roles()) {
    const std::size_t position = positions.empty() ? 0 : positions[index(role)];
    if (position == histories.ahead[role].size()) {
      found = Fit::open;
    } else if (histories.ahead[role][position] != label) {
      return Fit::no;
    }
  }
  return found;
}

void HistoryMatcher::settle(RoleHistories& histories) {
  while (const std::optional<Edge> edge = settled_edge(histories)) {
    histories.settled = edge->target;
    for (const RoleId role : routes_[edge->label].roles()) {
      assert(histories.ahead[role].front() == edge->label && "all its roles have the event next");
      histories.ahead[role].erase(histories.ahead[role].begin());
    }
  }
}

/// Returns an edge from the settled state whose event can be settled: it is next for all its roles,
/// and either no other edge fits or it can be moved in front of the others.
std::optional<Edge> HistoryMatcher::settled_edge(const RoleHistories& histories) {
  const Edges edges = global_.edges(histories.settled);
  work_.spend(4 * edges.size());
  const bool has_alternatives =
      llvm::count_if(edges, [&](Edge edge) { return fit(histories, edge.label) != Fit::no; }) > 1;
  for (const Edge edge : edges) {
    if (fit(histories, edge.label) == Fit::yes &&
        (!has_alternatives || can_go_first(histories.settled, edge)))
      return edge;
  }
  return std::nullopt;
}

/// Whether the event of `edge` can be moved to the front. That is so if, whenever it follows some
/// events that involve none of its roles, taking it before them leads to the same state.
bool HistoryMatcher::can_go_first(StateId state, Edge edge) {
  const auto [entry, is_new] = can_go_first_.try_emplace({index(state), index(edge.label)}, false);
  if (!is_new) return entry->second;
  const llvm::SmallVector<RoleId, 2> roles = routes_[edge.label].roles();
  using Pair = std::pair<StateId, std::optional<StateId>>;
  std::set<Pair> seen;
  for (std::vector<Pair> stack{{state, edge.target}}; !stack.empty();) {
    const auto [without, with] = stack.back();
    stack.pop_back();
    work_.spend(100);
    if (!seen.emplace(without, with).second) continue;
    for (const auto [label, target] : global_.edges(without)) {
      if (label == edge.label && with != target) return false;
      const Route& route = routes_[label];
      if (llvm::none_of(roles, [&](RoleId role) { return route.involves(role); }))
        stack.emplace_back(target, with ? global_.after(*with, label) : std::nullopt);
    }
  }
  return entry->second = true;
}

/// Searches for a run that fits the histories. A point of the search is the position in each role's
/// history, followed by the protocol's state. The search is depth first, since most histories fit.
bool HistoryMatcher::match(const RoleHistories& histories, bool is_whole) {
  std::vector<Word> point(histories.ahead.size());
  std::vector<Word> goal;
  for (const auto& own : histories.ahead) goal.push_back(own.size());
  if (point == goal) return !is_whole || global_.is_final(histories.settled);
  point.push_back(index(histories.settled));

  WordTable seen(point.size());
  for (std::vector stack{seen.intern(Words(point))}; !stack.empty();) {
    const std::vector<Word> here(seen[stack.back()].begin(), seen[stack.back()].end());
    stack.pop_back();
    const auto state = id_at<StateId>(here.back());
    if (std::equal(goal.begin(), goal.end(), here.begin()) &&
        (!is_whole || global_.is_final(state)))
      return true;
    for (const Edge edge : global_.edges(state)) {
      work_.spend(4 * here.size());
      if (fit(histories, edge.label, here) < (is_whole ? Fit::yes : Fit::open)) continue;
      point = here;
      point.back() = index(edge.target);
      for (const RoleId role : routes_[edge.label].roles())
        point[index(role)] = std::min(point[index(role)] + 1, goal[index(role)]);
      if (const std::size_t known = seen.size(); seen.intern(Words(point)) == known)
        stack.push_back(static_cast<std::uint32_t>(known));
    }
  }
  return false;
}

}  // namespace gtc

#include "monitor/simulate/ending.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>

namespace gtc::monitor {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

template <class Item>
using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

/// Knuth's form of Dijkstra's algorithm, in which a step may have to wait for several points: a
/// fork's branches, and what follows it.
std::vector<double> point_distances(const gt::detail::LazyTables& tables) {
  struct Rule {
    std::uint32_t point;
    double cost;
    std::size_t awaited = 0;
  };
  std::vector<Rule> rules;
  std::vector<std::vector<std::size_t>> waiting(tables.point_count);
  const auto await = [&](std::uint32_t point) {
    waiting[point].push_back(rules.size() - 1);
    ++rules.back().awaited;
  };
  LeastFirst<std::pair<double, std::uint32_t>> queue;
  for (std::uint32_t point = 0; point < tables.point_count; ++point) {
    const gt::detail::LazyPoint* at = &tables.points[point];
    if (at->can_end) queue.emplace(0, point);
    for (std::uint32_t i = at->first_move; i < at[1].first_move; ++i) {
      rules.push_back({point, 1});
      await(tables.moves[i].target);
    }
    for (std::uint32_t i = at->first_entry; i < at[1].first_entry; ++i) {
      const gt::detail::LazyFork* fork = &tables.forks[tables.entries[i]];
      rules.push_back({point, 0});
      await(fork->after);
      for (std::uint32_t j = fork->first_branch; j < fork[1].first_branch; ++j)
        await(tables.branches[j]);
    }
  }
  std::vector<double> distances(tables.point_count, endless);
  while (!queue.empty()) {
    const auto [distance, point] = queue.top();
    queue.pop();
    if (distances[point] <= distance) continue;
    distances[point] = distance;
    for (const std::size_t number : waiting[point]) {
      Rule& rule = rules[number];
      rule.cost += distance;
      if (--rule.awaited == 0) queue.emplace(rule.cost, rule.point);
    }
  }
  return distances;
}

/// Any event of the symbol, and one for each `where` that arms a timeout: the end may lie behind
/// it.
std::vector<Sample> samples(Sampler& sampler, const State& state, SymbolId symbol) {
  std::vector<ExprId> conditions{ExprId::yes};
  for (const auto& arming : sampler.dfa().system().store.conditional_armings(symbol))
    llvm::append_range(conditions, arming.wheres);
  std::vector<Sample> events;
  for (const ExprId given : conditions) {
    if (std::optional<Sample> event = sampler.allowed(state, symbol, given))
      events.push_back(std::move(*event));
  }
  return events;
}

/// A moment that the search has reached, by this event from the visit of that number.
struct Visit {
  Moment moment;
  std::size_t parent;
  Sample event;
};

std::vector<Sample> path_to(const std::vector<Visit>& visits, std::size_t at) {
  std::vector<Sample> path;
  for (; at != 0; at = visits[at].parent) path.push_back(visits[at].event);
  std::ranges::reverse(path);
  return path;
}

}  // namespace

EndFinder::EndFinder(const Player& player, Sampler& sampler)
    : player_(player), sampler_(sampler), distances_(point_distances(player.dfa().tables())) {}

double EndFinder::distance(const gt::detail::Process& process) {
  ++work_;
  double sum = 0;
  const gt::detail::Process* last = &process;
  double by_escape = endless;
  for (; last->node; last = &last->node->rest) {
    if (last->node->handler != 0) by_escape = sum + distances_[last->node->handler];
    for (const gt::detail::ProcessPart& part : last->node->parts)
      sum += distance(part.process) * static_cast<double>(part.count);
  }
  return std::min(by_escape, sum + distances_[last->point]);
}

double EndFinder::distance(const State& state) {
  double least = endless;
  for (const gt::detail::Alternative& each : state->alternatives)
    least = std::min(least, distance(each.type));
  return least;
}

std::optional<std::vector<Sample>> EndFinder::find(const Moment& start) {
  constexpr double furthest = 500'000;
  constexpr std::size_t patience = 50'000;
  constexpr std::size_t work_per_sample = 100;
  std::vector<Visit> visits;
  llvm::DenseSet<std::uint64_t> seen;
  LeastFirst<std::pair<double, std::size_t>> queue;
  const auto add = [&](Visit visit) {
    const double left = distance(visit.moment.state);
    // The top bit is off in a key, since the set keeps two values for itself.
    if (left > furthest || !seen.insert(visit.moment.state->hash >> 1U).second) return;
    queue.emplace(left, visits.size());
    visits.push_back(std::move(visit));
  };
  add({start, 0, {}});
  for (double nearest = endless; !queue.empty();) {
    const auto [left, at] = queue.top();
    queue.pop();
    if (left < nearest) work_ = 0;
    nearest = std::min(nearest, left);
    if (work_ > patience) break;
    const Moment moment = std::move(visits[at].moment);
    if (moment.state->can_end) return path_to(visits, at);
    for (const SymbolId symbol : player_.dfa().expected(moment.state)) {
      for (const Sample& event : samples(sampler_, moment.state, symbol)) {
        if (!event.parts.empty()) work_ += work_per_sample;
        Turn turn = player_.take(moment, event);
        if (turn.reason == gt::Reason::accepted) add({std::move(turn.after), at, event});
      }
    }
  }
  return std::nullopt;
}

}  // namespace gtc::monitor

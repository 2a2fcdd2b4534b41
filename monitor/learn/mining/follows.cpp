#include "monitor/learn/mining/follows.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace gtc::learn {

Follows follows_of(const Variants& log, double noise) {
  // The last row counts the starts, and the last column the ends.
  const std::size_t rim = members_of(log.activities()).back() + std::size_t{1};
  const std::size_t width = rim + 1;
  std::vector<std::uint64_t> counts(width * width);
  std::uint64_t* const table = counts.data();
  for (const auto& [trace, count] : log) {
    std::size_t last = rim;
    for (const Activity each : trace) {
      table[(last * width) + each] += count;
      last = each;
    }
    table[(last * width) + rim] += count;
  }

  Follows graph{.activities = log.activities(), .next = std::vector<ActivitySet>(rim)};
  for (std::size_t from = 0; from < width; ++from) {
    if (from < rim && !graph.activities[from]) continue;
    const std::span<const std::uint64_t> row(table + (from * width), width);
    const std::uint64_t all = std::accumulate(row.begin(), row.end(), std::uint64_t{0});
    const std::uint64_t most = *std::ranges::max_element(row);
    for (std::size_t to = 0; to < width; ++to) {
      if (is_rare(row[to], all, noise) && 2 * row[to] <= most) continue;
      if (to == rim) {
        graph.ends[from] = true;
      } else {
        (from == rim ? graph.starts : graph.next[from])[to] = true;
      }
    }
  }
  return graph;
}

std::vector<ActivitySet> reach_of(const Follows& graph) {
  std::vector<ActivitySet> reach = graph.next;
  const ActivityList all = members_of(graph.activities);
  for (const Activity middle : all) {
    for (const Activity from : all) {
      if (reach[from][middle]) reach[from] |= reach[middle];
    }
  }
  return reach;
}

ActivitySet unreached_in(const Follows& graph) {
  const std::vector<ActivitySet> reach = reach_of(graph);
  ActivitySet reached = graph.starts;
  for (const Activity start : members_of(graph.starts)) reached |= reach[start];
  return graph.activities & ~reached;
}

}  // namespace gtc::learn

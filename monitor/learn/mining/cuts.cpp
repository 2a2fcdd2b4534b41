#include "monitor/learn/mining/cuts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace gtc::learn {
namespace {

using Groups = std::vector<ActivitySet>;

/// The connected components of a symmetric relation, in the order of their first members.
Groups groups_of(const ActivitySet& activities,
                 llvm::function_ref<bool(Activity, Activity)> are_linked) {
  Groups groups;
  for (ActivityList left = members_of(activities); !left.empty();) {
    ActivitySet& group = groups.emplace_back();
    ActivityList pending{left.front()};
    left.erase(left.begin());
    while (!pending.empty()) {
      const Activity member = pending.pop_back_val();
      group[member] = true;
      llvm::erase_if(left, [&](Activity other) {
        if (!are_linked(member, other)) return false;
        pending.push_back(other);
        return true;
      });
    }
  }
  return groups;
}

Groups connected_groups(const Follows& graph, const ActivitySet& activities) {
  return groups_of(activities,
                   [&](Activity a, Activity b) { return graph.has(a, b) || graph.has(b, a); });
}

std::optional<Cut> cut_into(Cut::Kind kind, Groups parts) {
  if (parts.size() < 2) return std::nullopt;
  return Cut{kind, std::move(parts)};
}

ActivitySet set_of_trace(Activities trace) {
  ActivitySet set;
  for (const Activity each : trace) set[each] = true;
  return set;
}

/// How many traces have each set of activities.
using Presence = std::unordered_map<ActivitySet, std::uint64_t>;

Presence presence_in(const Variants& log) {
  Presence presence;
  for (const auto& [trace, count] : log) presence[set_of_trace(trace)] += count;
  return presence;
}

/// Whether the traces that have the part `one` also have the part `other`.
bool implies(const Presence& presence, const ActivitySet& one, const ActivitySet& other,
             double noise) {
  std::uint64_t with_one = 0;
  std::uint64_t without_other = 0;
  for (const auto& [present, count] : presence) {
    if ((present & one).none()) continue;
    with_one += count;
    if ((present & other).none()) without_other += count;
    if (without_other > 0 && noise == 0) return false;
  }
  return is_rare(without_other, with_one, noise);
}

/// Joins each part that can be skipped with the neighbours that happen only if it does.
Groups join_skipped_together(const Variants& log, const Groups& parts, double noise) {
  const Presence presence = presence_in(log);
  Groups joined;
  for (std::size_t done = 0; done < parts.size();) {
    const ActivitySet& pivot = parts[done++];
    ActivitySet group = pivot;
    if (!implies(presence, log.activities(), pivot, noise)) {
      while (done < parts.size() && implies(presence, parts[done], pivot, noise))
        group |= parts[done++];
      for (; !joined.empty() && implies(presence, joined.back(), pivot, noise); joined.pop_back())
        group |= joined.back();
    }
    joined.push_back(group);
  }
  return joined.size() > 1 ? joined : parts;
}

/// Joins each branch of a fork that can be skipped with those that happen only if it does.
Groups join_skipped_branches(const Variants& log, Groups parts) {
  const Presence presence = presence_in(log);
  for (std::size_t pivot = 0; pivot < parts.size(); ++pivot) {
    if (parts[pivot].none() || implies(presence, log.activities(), parts[pivot], 0)) continue;
    for (std::size_t other = 0; other < parts.size(); ++other) {
      if (other != pivot && implies(presence, parts[other], parts[pivot], 0))
        parts[pivot] |= std::exchange(parts[other], {});
    }
  }
  std::erase(parts, ActivitySet());
  return parts;
}

/// For a group that never starts or never ends a trace: in how many traces it would do so within a
/// branch that has it and `outer`.
std::uint64_t count_unenclosed(const Variants& log, const Follows& graph, const ActivitySet& inner,
                               const ActivitySet& outer) {
  const ActivitySet both = inner | outer;
  const auto is_either = [&](Activity each) { return both[each]; };
  const bool can_start = (inner & graph.starts).any();
  const bool can_end = (inner & graph.ends).any();
  std::uint64_t found = 0;
  for (const auto& [trace, count] : log) {
    const auto* first = llvm::find_if(trace, is_either);
    if (first == trace.end()) continue;
    const Activity last = *llvm::find_if(llvm::reverse(trace), is_either);
    if ((!can_start && inner[*first]) || (!can_end && inner[last])) found += count;
  }
  return found;
}

/// Steps lead both ways between any two activities of different parts, and each part can start and
/// end a trace. A group that cannot is the inside of some branch, and joins the one around it.
std::optional<Cut> fork_cut(const Variants& log, const Follows& graph) {
  Groups parts = groups_of(graph.activities, [&](Activity a, Activity b) {
    return !graph.has(a, b) || !graph.has(b, a);
  });
  const auto inner = std::ranges::stable_partition(parts, [&](const ActivitySet& part) {
    return (part & graph.starts).any() && (part & graph.ends).any();
  });
  const Groups insides(inner.begin(), inner.end());
  parts.erase(inner.begin(), inner.end());
  if (parts.size() < 2) return std::nullopt;
  // Each count is a pass over the log. With very many groups, the log is noise anyway.
  constexpr std::size_t most_counts = 32;
  for (const ActivitySet& inside : insides) {
    std::vector<std::uint64_t> misses(parts.size());
    if (insides.size() * parts.size() <= most_counts) {
      llvm::transform(parts, misses.begin(), [&](const ActivitySet& part) {
        return count_unenclosed(log, graph, inside, part);
      });
    }
    parts[static_cast<std::size_t>(std::ranges::min_element(misses) - misses.begin())] |= inside;
  }
  return Cut{Cut::Kind::fork, std::move(parts)};
}

/// The body has the starts and the ends. A way back is entered only from ends, and leads only to
/// starts. Unlike the published cut, this does not ask for a step from every end and to every
/// start, which a small log seldom has.
std::optional<Cut> loop_cut(const Follows& graph) {
  const ActivitySet rim = graph.starts | graph.ends;
  ActivitySet after_non_end;
  for (const Activity each : members_of(rim & ~graph.ends)) after_non_end |= graph.next[each];
  ActivitySet redo;
  for (const ActivitySet& group : connected_groups(graph, graph.activities & ~rim)) {
    ActivitySet after_group;
    for (const Activity each : members_of(group)) after_group |= graph.next[each];
    if ((group & after_non_end).none() && (after_group & rim & ~graph.starts).none()) redo |= group;
  }
  if (redo.none()) return std::nullopt;
  return Cut{Cut::Kind::loop, {graph.activities & ~redo, redo}};
}

/// A fork for a log that is too small to have every step between the branches. It is enough that
/// any two activities of different parts first occur in either order.
std::optional<Cut> sparse_fork_cut(const Variants& log, const Follows& graph) {
  std::vector<ActivitySet> earlier(graph.next.size());
  for (const Variant& variant : log) {
    ActivitySet seen;
    for (const Activity each : variant.trace) {
      if (seen[each]) continue;
      earlier[each] |= seen;
      seen[each] = true;
    }
  }
  return cut_into(Cut::Kind::fork, groups_of(graph.activities, [&](Activity a, Activity b) {
                    return !earlier[a][b] || !earlier[b][a];
                  }));
}

Cut fork_apart(Activity activity, const Follows& graph) {
  const ActivitySet alone = ActivitySet().set(activity);
  return {Cut::Kind::fork, {graph.activities & ~alone, alone}};
}

/// A fork of the rest and an activity that each trace has exactly once.
std::optional<Cut> once_cut(const Variants& log, const Follows& graph) {
  ActivitySet once = graph.activities;
  for (const Variant& variant : log) {
    ActivitySet seen;
    for (const Activity each : variant.trace) {
      if (seen[each]) once[each] = false;
      seen[each] = true;
    }
    once &= seen;
    if (once.none()) return std::nullopt;
  }
  // The one with the most successors has the least fixed place.
  const ActivityList found = members_of(once);
  return fork_apart(
      *std::ranges::max_element(found, {}, [&](Activity each) { return graph.next[each].count(); }),
      graph);
}

/// Rounds that end where a start follows one of `ends`, if that happens anywhere.
std::optional<Cut> rounds_cut(const Follows& graph, const ActivitySet& ends) {
  const auto restarts = [&](Activity end) { return (graph.next[end] & graph.starts).any(); };
  if (llvm::none_of(members_of(ends), restarts)) return std::nullopt;
  return Cut{Cut::Kind::rounds, {graph.activities}, graph.starts, ends};
}

}  // namespace

std::optional<Cut> choice_cut(const Follows& graph) {
  return cut_into(Cut::Kind::choice, connected_groups(graph, graph.activities));
}

std::optional<Cut> sequence_cut(const Variants& log, const Follows& graph, double noise) {
  const std::vector<ActivitySet> reach = reach_of(graph);
  Groups parts = groups_of(graph.activities,
                           [&](Activity a, Activity b) { return reach[a][b] == reach[b][a]; });
  if (parts.size() < 2) return std::nullopt;
  // All the members of one group reach all those of another, or the other way round.
  ActivityList firsts;
  llvm::transform(parts, std::back_inserter(firsts),
                  [](const ActivitySet& part) { return members_of(part).front(); });
  Groups ordered(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto earlier = llvm::count_if(
        firsts, [&](Activity other) { return other != firsts[i] && reach[other][firsts[i]]; });
    ordered[static_cast<std::size_t>(earlier)] = parts[i];
  }
  return Cut{Cut::Kind::sequence, join_skipped_together(log, ordered, noise)};
}

std::vector<Cut> further_cuts(const Variants& log, const Follows& graph) {
  const std::optional<Cut> fork = fork_cut(log, graph);
  const std::optional<Cut> sparse_fork = sparse_fork_cut(log, graph);
  const auto repeated = [&](const std::optional<Cut>& cut) -> std::optional<Cut> {
    if (!cut) return std::nullopt;
    return Cut{Cut::Kind::forked_rounds, cut->parts, graph.starts, graph.ends};
  };
  const auto grouped = [&](const std::optional<Cut>& cut) {
    return cut ? cut_into(Cut::Kind::fork, join_skipped_branches(log, cut->parts)) : std::nullopt;
  };
  std::vector<Cut> cuts;
  for (const std::optional<Cut>& cut :
       {grouped(fork), fork, loop_cut(graph), grouped(sparse_fork), sparse_fork,
        once_cut(log, graph), rounds_cut(graph, graph.ends), repeated(fork), repeated(sparse_fork),
        rounds_cut(graph, graph.activities)}) {
    if (cut && !llvm::is_contained(cuts, *cut)) cuts.push_back(*cut);
  }
  return cuts;
}

std::vector<Cut> speculative_cuts(const Follows& graph) {
  constexpr std::size_t most = 3;
  ActivityList all = members_of(graph.activities);
  std::array<std::size_t, max_activities> degree{};
  for (const Activity a : all) {
    for (const Activity b : all) degree[a] += graph.has(a, b) && graph.has(b, a) ? 1U : 0U;
  }
  std::ranges::stable_sort(all, std::greater(), [&](Activity each) { return degree[each]; });
  std::vector<Cut> cuts;
  llvm::transform(Activities(all).take_front(most), std::back_inserter(cuts),
                  [&](Activity each) { return fork_apart(each, graph); });
  return cuts;
}

}  // namespace gtc::learn

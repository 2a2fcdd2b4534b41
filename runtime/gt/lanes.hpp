// The lazy engine's short cut for protocols in which no event can go two ways.
#ifndef GT_V1_LANES_HPP
#define GT_V1_LANES_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/gt/lazy_saved.hpp"

namespace gt {
inline namespace v1 {
namespace detail {

// Note [Lanes]
//
// If no state offers a symbol twice, there is one alternative, each branch runs in it at most once,
// and a move that a running branch has is the only step. So each branch gets a *lane*, which holds
// its point, and such a step reads one small table and leaves the process as it was. The process
// catches up with its lanes when a step needs more: to enter a fork, to leave one, or to refuse.
//
// A lane counts its branch's points from 1. At 0 the branch has finished, or is not running.

/// What a symbol does in the one lane that can take it.
struct LaneStep {
  /// In `targets`.
  std::uint16_t row;
  std::uint16_t lane;
  /// The one word of the DCS that it touches.
  std::uint32_t word;
  std::uint64_t required;
  std::uint64_t kept;
  std::uint64_t set;
};

inline constexpr std::uint16_t no_lane_move = 0xFFFF;

/// `Lanes` is an array of 16-bit numbers.
template <class Lanes>
struct LaneTables : LazyTables {
  const LaneStep* steps;
  const char16_t* targets;
  /// By the point.
  const char16_t* lane_of;
  /// By the lane: the point before its first.
  const char16_t* bases;
};

template <class Lanes>
using Laned = std::pair<Alternatives, Lanes>;

/// Calls `visit(point)` for each branch that is running.
template <class Visit>
void for_each_running(const Process& process, Visit& visit) {
  if (process.node) {
    for (const ProcessPart& part : process.node->parts) for_each_running(part.process, visit);
  } else if (!process.is_finished()) {
    visit(process.point);
  }
}

/// Where the branch that the process has at `point` is by now.
template <class Lanes>
std::uint32_t point_now(const LaneTables<Lanes>& tables, const Lanes& lanes, std::uint32_t point) {
  const std::size_t lane = tables.lane_of[point];
  return point == 0 || lanes[lane] == 0 ? 0 : std::uint32_t{tables.bases[lane]} + lanes[lane];
}

template <class Lanes>
void fill_lanes(const LaneTables<Lanes>& tables, Laned<Lanes>& state) {
  std::fill(state.second.begin(), state.second.end(), std::uint16_t{0});
  auto enter = [&](std::uint32_t point) {
    const std::size_t lane = tables.lane_of[point];
    state.second[lane] = static_cast<std::uint16_t>(point - tables.bases[lane]);
  };
  for_each_running(state.first.front().type, enter);
}

template <class Lanes>
void catch_up(const LaneTables<Lanes>& tables, const Lanes& lanes, Process& process) {
  auto now = [&](std::uint32_t point) { return point_now(tables, lanes, point); };
  bool is_behind = false;
  auto compare = [&](std::uint32_t point) { is_behind = is_behind || now(point) != point; };
  for_each_running(process, compare);
  if (is_behind) process = Stepper(tables).moved(process, now);
}

template <class Lanes>
Alternatives caught_up(const LaneTables<Lanes>& tables, const Laned<Lanes>& state) {
  Alternatives states = state.first;
  catch_up(tables, state.second, states.front().type);
  return states;
}

template <class Lanes>
Laned<Lanes> initial(const LaneTables<Lanes>& tables) {
  Laned<Lanes> state(initial(static_cast<const LazyTables&>(tables)), Lanes());
  fill_lanes(tables, state);
  return state;
}

template <class Lanes>
Verdict step_process(const LaneTables<Lanes>& tables, Laned<Lanes>& state, std::uint32_t symbol) {
  catch_up(tables, state.second, state.first.front().type);
  const Verdict verdict = step(tables, state.first, symbol);
  fill_lanes(tables, state);
  return verdict;
}

template <class Lanes>
inline Verdict step(const LaneTables<Lanes>& tables, Laned<Lanes>& state, std::uint32_t symbol) {
  if (symbol >= tables.symbol_count) return {Reason::unknown};
  const LaneStep& rule = tables.steps[symbol];
  std::uint16_t& lane = state.second[rule.lane];
  const std::uint16_t target = tables.targets[std::size_t{rule.row} + lane];
  if (target == no_lane_move) return step_process(tables, state, symbol);
  if (tables.store_words > 0) {
    std::uint64_t& word = state.first.front().store[tables.store_words == 1 ? 0 : rule.word];
    if ((rule.required & ~word) != 0) return {Reason::locked};
    word = (word & rule.kept) | rule.set;
  }
  lane = target;
  return {};
}

template <class Lanes>
bool can_end(const LaneTables<Lanes>& tables, const Lanes& lanes, const Process& process) {
  if (!process.node) return tables.points[point_now(tables, lanes, process.point)].can_end;
  return can_end(tables, process.node->rest) &&
         std::all_of(process.node->parts.begin(), process.node->parts.end(),
                     [&](const ProcessPart& part) { return can_end(tables, lanes, part.process); });
}

template <class Lanes>
bool can_end(const LaneTables<Lanes>& tables, const Laned<Lanes>& state) {
  return can_end(tables, state.second, state.first.front().type);
}

template <class Symbol, class Lanes>
std::vector<Symbol> expected(const LaneTables<Lanes>& tables, const Laned<Lanes>& state) {
  return expected<Symbol>(tables, caught_up(tables, state));
}

template <std::size_t room = 0, class Lanes>
Bytes save(const LaneTables<Lanes>& tables, std::uint64_t fingerprint, const Laned<Lanes>& state) {
  return save<room>(tables, fingerprint, caught_up(tables, state));
}

template <class Lanes>
bool restore(const LaneTables<Lanes>& tables, const std::uint8_t* saved, std::size_t size,
             std::uint64_t fingerprint, Laned<Lanes>& state) {
  Alternatives states;
  if (!restore(tables, saved, size, fingerprint, states) || states.size() != 1) return false;
  state.first = std::move(states);
  fill_lanes(tables, state);
  return true;
}

}  // namespace detail
}  // namespace v1
}  // namespace gt

#endif

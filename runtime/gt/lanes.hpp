// A faster form of the lazy engine, for protocols in which no event can be taken in two ways.
#ifndef GT_V2_LANES_HPP
#define GT_V2_LANES_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/gt/lazy_saved.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Lanes]
//
// Suppose that no state of a protocol offers a symbol twice. Then there is always one alternative,
// each branch runs in it at most once, and a move of a running branch is the only possible step. So
// each branch gets a *lane*, a slot in an array that holds its current point. Most steps then read
// one small table and write one lane, and leave the process out of date. The process and its DCS
// catch up with the lanes when a step needs them: to enter a fork, to leave one, or to refuse.
//
// Many protocols are one fork of branches that have no forks of their own. If the lanes can take
// all the steps of those, they are *closed*: what they do not take is refused. `step` then has no
// use for the process, and the compiler none for the code of the general engine, which takes it
// seconds.
//
// A lane counts its branch's points from 1. At 0 the branch has finished, or is not running.

/// What a symbol does in the one lane that can take it.
struct LaneStep {
  /// Where the symbol's row starts in `LaneTables::targets`. The lane's value indexes that row.
  std::uint16_t row;
  std::uint16_t lane;
  /// The one word of the DCS that the step touches. The bits `required` must be set in it. The step
  /// clears the bits that are not `kept`, and sets those in `set`.
  std::uint32_t word;
  std::uint64_t required;
  std::uint64_t kept;
  std::uint64_t set;
};

/// In `LaneTables::targets`, this means that the process must take the step.
inline constexpr std::uint16_t no_lane_move = 0xFFFF;

/// `State` is a struct that each header defines. It has a vector `alternatives` (of one element, or
/// none if the monitor was moved from), an array of 16-bit `lanes`, an array `store` for the
/// DCS, and the constant `has_closed_lanes`.
template <class State>
struct LaneTables : LazyTables {
  const LaneStep* steps;
  const char16_t* targets;
  /// The lane of each point.
  const char16_t* lane_of;
  /// For each lane, the number to add to its value to get a point.
  const char16_t* bases;
};

/// Calls `visit(point)` for each branch that is running.
template <class Visit>
void for_each_running(const Process& process, Visit& visit) {
  if (process.node) {
    for (const ProcessPart& part : process.node->parts) for_each_running(part.process, visit);
  } else if (!process.is_finished()) {
    visit(process.point);
  }
}

/// The current point of the branch that the out-of-date process has at `point`.
template <class State>
std::uint32_t point_now(const LaneTables<State>& tables, const State& state, std::uint32_t point) {
  const std::size_t lane = tables.lane_of[point];
  const std::uint32_t own = state.lanes[lane];
  return point == 0 || own == 0 ? 0 : tables.bases[lane] + own;
}

/// Sets the lanes and the DCS of `state` from its alternative.
template <class State>
void fill_lanes(const LaneTables<State>& tables, State& state) {
  state.lanes.fill(0);
  auto enter = [&](std::uint32_t point) {
    const std::size_t lane = tables.lane_of[point];
    state.lanes[lane] = static_cast<std::uint16_t>(point - tables.bases[lane]);
  };
  for (const Alternative& only : state.alternatives) {
    for_each_running(only.type, enter);
    std::copy(only.store.begin(), only.store.end(), state.store.begin());
  }
}

/// The reverse: brings `alternatives` up to date with the lanes and the DCS of `state`.
template <class State>
void catch_up(const LaneTables<State>& tables, const State& state, Alternatives& alternatives) {
  auto now = [&](std::uint32_t point) { return point_now(tables, state, point); };
  bool is_behind = false;
  auto compare = [&](std::uint32_t point) { is_behind = is_behind || now(point) != point; };
  for (Alternative& only : alternatives) {
    for_each_running(only.type, compare);
    if (is_behind) only.type = Stepper(tables, NoData()).moved(only.type, now);
    std::copy_n(state.store.begin(), only.store.size(), only.store.begin());
  }
}

template <class State>
Alternatives caught_up(const LaneTables<State>& tables, const State& state) {
  Alternatives alternatives = state.alternatives;
  catch_up(tables, state, alternatives);
  return alternatives;
}

template <class State>
State initial(const LaneTables<State>& tables) {
  State state{initial(static_cast<const LazyTables&>(tables)), {}, {}};
  fill_lanes(tables, state);
  return state;
}

/// Takes a step that the lanes cannot take alone.
template <class State>
Verdict step_process(const LaneTables<State>& tables, State& state, std::uint32_t symbol) {
  catch_up(tables, state, state.alternatives);
  const Verdict verdict = step(tables, state.alternatives, symbol);
  fill_lanes(tables, state);
  return verdict;
}

template <class State>
inline Verdict step(const LaneTables<State>& tables, State& state, std::uint32_t symbol) {
  if (symbol >= tables.symbol_count) return {Reason::unknown};
  const LaneStep& rule = tables.steps[symbol];
  std::uint16_t& lane = state.lanes[rule.lane];
  const std::uint16_t target = tables.targets[std::size_t{rule.row} + lane];
  if (target == no_lane_move) {
    if constexpr (State::has_closed_lanes) {
      return {Reason::unexpected};
    } else {
      return step_process(tables, state, symbol);
    }
  }
  if (tables.store_words > 0) {
    std::uint64_t& word = state.store[tables.store_words == 1 ? 0 : rule.word];
    if ((rule.required & ~word) != 0) return {Reason::locked};
    word = (word & rule.kept) | rule.set;
  }
  lane = target;
  return {};
}

template <class State>
bool can_end(const LaneTables<State>& tables, const State& state, const Process& process) {
  if (!process.node) return tables.points[point_now(tables, state, process.point)].can_end;
  return can_end(tables, process.node->rest) &&
         std::all_of(process.node->parts.begin(), process.node->parts.end(),
                     [&](const ProcessPart& part) { return can_end(tables, state, part.process); });
}

template <class State>
bool can_end(const LaneTables<State>& tables, const State& state) {
  return !state.alternatives.empty() && can_end(tables, state, state.alternatives.front().type);
}

template <class Symbol, class State>
std::vector<Symbol> expected(const LaneTables<State>& tables, const State& state) {
  return expected<Symbol>(tables, caught_up(tables, state));
}

template <std::size_t room = 0, class State>
Bytes save(const LaneTables<State>& tables, std::uint64_t fingerprint, const State& state) {
  return save<room>(tables, fingerprint, caught_up(tables, state));
}

template <class State>
bool restore(const LaneTables<State>& tables, const std::uint8_t* saved, std::size_t size,
             std::uint64_t fingerprint, State& state) {
  Alternatives alternatives;
  if (!restore(tables, saved, size, fingerprint, alternatives) || alternatives.size() != 1)
    return false;
  state.alternatives = std::move(alternatives);
  fill_lanes(tables, state);
  return true;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

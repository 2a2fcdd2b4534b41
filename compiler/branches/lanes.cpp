#include "compiler/branches/lanes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/automata/bits.h"

namespace gtc {
namespace {

using gt::detail::LaneStep;
using gt::detail::LazyCondition;
using gt::detail::no_lane_move;

struct Occurrence {
  std::uint32_t point;
  std::uint32_t target;
};

/// The part of a step that concerns the DCS, if that is a test and a change of one word.
std::optional<LaneStep> rule_of(const LazySystem& system, std::uint32_t message,
                                std::uint32_t symbol) {
  LaneStep step{.row = 0, .lane = 0, .word = 0, .required = 0, .kept = ~Word{0}, .set = 0};
  std::vector<std::uint32_t> words;
  for (const std::uint32_t rule : {message, system.tables().message_count + symbol}) {
    const auto first = system.rules[rule];
    const auto end = system.rules[rule + 1];
    for (std::uint32_t i = first.first_condition; i < end.first_condition; ++i) {
      const auto [kind, bit] = system.conditions[i];
      if (kind == LazyCondition::any) return std::nullopt;
      if (kind == LazyCondition::all) continue;
      words.push_back(bit / word_bits);
      step.required |= Word{1} << (bit % word_bits);
    }
    for (std::uint32_t i = first.first_effect; i < end.first_effect; ++i) {
      const auto [word, cleared, set] = system.effects[i];
      words.push_back(word);
      step.kept &= ~cleared;
      step.set = (step.set & ~cleared) | set;
    }
  }
  if (!llvm::all_equal(words)) return std::nullopt;
  if (!words.empty()) step.word = words.front();
  return step;
}

/// The moves of each message, in the order of the points.
std::vector<std::vector<Occurrence>> occurrences_in(const LazySystem& system) {
  std::vector<std::vector<Occurrence>> found(system.tables().message_count);
  for (std::uint32_t point = 0; point + 1 < system.points.size(); ++point) {
    for (auto i = system.points[point].first_move; i < system.points[point + 1].first_move; ++i)
      found[system.moves[i].message].push_back({point, system.moves[i].target});
  }
  return found;
}

/// Whether no fork is ever entered or left, but for one that is the whole protocol.
bool has_fixed_branches(const LazySystem& system) {
  if (system.entries.empty()) return true;
  const gt::detail::LazyFork& fork = system.forks[system.entries.front()];
  const std::uint32_t start = system.tables().start;
  return system.entries.size() == 1 && system.points[start].is_fork && fork.after == 0 &&
         fork.handler == 0 &&
         llvm::none_of(system.moves, [&](const auto& move) { return move.target == start; });
}

}  // namespace

std::optional<Lanes> plan_lanes(const LazySystem& system) {
  const std::vector<std::uint32_t>& firsts = system.first_points;
  if (system.moves.empty() || system.messages.empty() ||
      std::max(system.points.size(), firsts.size()) >= no_lane_move)
    return std::nullopt;
  Lanes lanes{.steps = {}, .targets = {}, .lane_of = {0}, .bases = {}};
  for (std::uint32_t lane = 0; lane + 1 < firsts.size(); ++lane) {
    lanes.bases.push_back(firsts[lane] - 1);
    lanes.lane_of.resize(firsts[lane + 1], lane);
  }
  const auto add_row = [&](std::uint32_t lane) {
    const std::size_t end = lanes.targets.size() + 1 + firsts[lane + 1] - firsts[lane];
    if (end <= no_lane_move) lanes.targets.resize(end, no_lane_move);
    return end <= no_lane_move;
  };
  add_row(0);  // an empty row, for the symbols that no lane can take

  const std::vector<std::vector<Occurrence>> occurrences = occurrences_in(system);
  lanes.steps.resize(system.tables().symbol_count);
  for (std::uint32_t symbol = 0; symbol < lanes.steps.size(); ++symbol) {
    const std::uint32_t message = system.messages[system.first_messages[symbol]];
    const std::optional<LaneStep> rule = rule_of(system, message, symbol);
    if (!rule || occurrences[message].empty()) continue;
    const std::uint32_t lane = lanes.lane_of[occurrences[message].front().point];
    const std::size_t row = lanes.targets.size();
    if (!add_row(lane)) continue;
    const std::uint32_t base = lanes.bases[lane];
    for (const auto [point, target] : occurrences[message]) {
      if (lanes.lane_of[point] != lane) break;
      lanes.targets[row + point - base] = target == 0 ? 0 : target - base;
    }
    lanes.steps[symbol] = *rule;
    lanes.steps[symbol].row = static_cast<std::uint16_t>(row);
    lanes.steps[symbol].lane = static_cast<std::uint16_t>(lane);
  }
  std::size_t moves = 0;
  for (const std::uint32_t message : system.messages) moves += occurrences[message].size();
  const auto is_move = [](std::uint32_t target) { return target != no_lane_move; };
  lanes.are_closed = has_fixed_branches(system) &&
                     moves == static_cast<std::size_t>(llvm::count_if(lanes.targets, is_move));
  return lanes;
}

}  // namespace gtc

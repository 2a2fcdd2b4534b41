// The part of MonitorProgram that evaluates conditions outside a step.
#include <algorithm>
#include <utility>

#include "monitor/engine/program.h"

namespace gtc::monitor {
namespace {

using gt::detail::ActionResult;

/// Runs actions as Program does, and lists the condition that each failed action does not meet.
struct UnmetRecorder {
  using Values = gtc::Values;

  Values read(gt::detail::WordReader words) const { return Program(protocol).read(words); }

  ActionResult act(std::uint32_t action, Values& values) const {
    const ActionResult result = Program(protocol, parts).act(action, values);
    if (result == ActionResult::done) return result;
    if (std::optional<UnmetCondition> found =
            find_unmet_condition(protocol, id_at<ActionId>(action), values, parts))
      unmet.push_back(std::move(*found));
    return result;
  }

  const Protocol& protocol;
  Parts parts;
  std::vector<UnmetCondition>& unmet;
};

}  // namespace

void MonitorProgram::initialize(Values& values) const {
  if (!gtc::initialize(protocol(), values))
    throw Failure(Code::usage, "the first value of a variable is out of range",
                  "ints and floats have 64 bits");
  for (std::size_t i = 0; i < assumptions_.size(); ++i) {
    if (const auto unmet = find_unmet_condition(protocol(), assumptions_[i], values)) {
      throw Failure(Code::usage, "an assumption " + unmet->describe(),
                    {{protocol().assumptions[i].span}}, "give the inputs values that meet it");
    }
  }
}

std::optional<TimerId> MonitorProgram::test_timers(const State& state, SymbolId symbol, Parts parts,
                                                   llvm::SmallBitVector& unmet) const {
  unmet.clear();
  for (const auto& [timer, condition] : timer_conditions_[symbol]) {
    const ActionResult result = test_for_timer(tables_, state->alternatives, index(symbol),
                                               index(condition), Program(protocol(), parts));
    if (result == ActionResult::out_of_range) return timer;
    unmet.push_back(result != ActionResult::done);
  }
  return std::nullopt;
}

std::string MonitorProgram::name_of_event(const State& state, SymbolId symbol, Parts parts) const {
  const bool has_values = !state->alternatives.empty() || protocol().variables.empty();
  if (!is_divided_[symbol] || !has_data() || !has_values) return name(name_id(symbol));
  for (const MessageId id : alphabet().symbols[symbol].messages) {
    if (wheres_[id] == ActionId::none) continue;
    Values values =
        protocol().variables.empty() ? Values() : values_in(state->alternatives.front());
    if (Program(protocol(), parts).act(index(wheres_[id]), values) == ActionResult::done)
      return protocol().messages[id].name;
  }
  return name(name_id(symbol));
}

/// The conditions of the messages themselves tell most. The guards before or after a fork may hold
/// back other messages too, so they count only if no message has an unmet condition of its own.
UnmetConditions MonitorProgram::unmet_conditions(const State& state, SymbolId symbol,
                                                 Parts parts) const {
  UnmetConditions found{
      {},
      successor(tables_, state->alternatives, index(symbol), Program(protocol(), parts))
          .is_out_of_range};
  const gt::detail::Matches matches(tables_, index(symbol));
  std::vector<UnmetCondition> guards;
  for (const Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Values& values) {
      if (!matches.contains(move.message) || !is_unlocked(tables_, each, move.message)) return;
      if (auto unmet = find_unmet_condition(protocol(), id_at<ActionId>(action_of(tables_, move)),
                                            values, parts))
        found.all.emplace_back(id_at<MessageId>(move.message), std::move(*unmet));
    };
    for_each_move(tables_, each, visit, UnmetRecorder{protocol(), parts, guards}, matches.filter);
  }
  const bool has_own = !found.all.empty();
  for (UnmetCondition& unmet : guards) {
    if (!has_own || unmet.is_out_of_range) found.all.emplace_back(std::nullopt, std::move(unmet));
  }
  std::ranges::stable_partition(found.all,
                                [](const auto& each) { return each.second.is_out_of_range; });
  return found;
}

UnmetConditions MonitorProgram::unmet_conditions(const State& state) const {
  UnmetConditions found{};
  if (!has_data()) return found;
  for (const Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Values& values) {
      if (auto unmet =
              find_unmet_condition(protocol(), id_at<ActionId>(action_of(tables_, move)), values))
        found.all.emplace_back(id_at<MessageId>(move.message), std::move(*unmet));
    };
    for_each_move(tables_, each, visit, Program(protocol()));
  }
  return found;
}

std::optional<UnmetCondition> MonitorProgram::unmet_end_condition(const State& state) const {
  std::vector<UnmetCondition> unmet;
  if (!has_data() || can_end(tables_, state->alternatives, UnmetRecorder{protocol(), {}, unmet}) ||
      unmet.empty())
    return std::nullopt;
  return unmet.front();
}

}  // namespace gtc::monitor

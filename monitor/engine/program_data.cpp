// The part of MonitorProgram that evaluates conditions outside a step.
#include <algorithm>
#include <utility>

#include "monitor/engine/program.h"

namespace gtc::monitor {
namespace {

using gt::detail::ActionResult;

/// Whether the branches of every `each` have the action next, and unlocked. If not, it is no
/// condition of the user's that refuses it.
bool is_next(const MonitorProgram& program, std::uint32_t action, Valuation values, Parts parts) {
  const Program interpreter = program.interpreter(parts);
  return interpreter.act(interpreter.relaxed(action, /*tests_locks=*/true), values) !=
         ActionResult::refused;
}

/// Runs actions as Program does, and lists the condition that each failed action does not meet.
struct UnmetRecorder {
  using Values = Valuation;

  Values read(gt::detail::WordReader words) const { return program.interpreter().read(words); }

  ActionResult act(std::uint32_t action, Values& values) const {
    const ActionResult result = program.interpreter(parts).act(action, values);
    if (result == ActionResult::done || !is_next(program, action, values, parts)) return result;
    if (std::optional<UnmetCondition> found =
            find_unmet_condition(program.protocol(), id_at<ActionId>(action), values, parts))
      unmet.push_back(std::move(*found));
    return result;
  }

  const MonitorProgram& program;
  Parts parts;
  std::vector<UnmetCondition>& unmet;
};

}  // namespace

Valuation MonitorProgram::values_in(const CompactState& state) const {
  Valuation values =
      interpreter().read(gt::detail::WordReader(state.first_store() + tables_.store_words));
  values.collections = state.first_collections();
  return values;
}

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
                                               index(condition), interpreter(parts));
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
    Valuation values =
        state->alternatives.empty() ? Valuation() : values_in(state->alternatives.front());
    if (interpreter(parts).act(index(wheres_[id]), values) == ActionResult::done)
      return protocol().messages[id].name;
  }
  return name(name_id(symbol));
}

bool MonitorProgram::is_out_of_range(const State& state, SymbolId symbol, Parts parts) const {
  return try_event(tables_, state->alternatives, index(symbol), interpreter(parts)).is_out_of_range;
}

/// The conditions of the messages themselves tell most. The guards before or after a fork may hold
/// back other messages too, so they count only if no message has an unmet condition of its own.
UnmetConditions MonitorProgram::unmet_conditions(const State& state, SymbolId symbol,
                                                 Parts parts) const {
  UnmetConditions found{{}, is_out_of_range(state, symbol, parts)};
  const gt::detail::Matches matches(tables_, index(symbol));
  std::vector<UnmetCondition> guards;
  for (const Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
      if (!matches.contains(move.message) || !is_unlocked(tables_, each, move.message) ||
          !is_next(*this, action_of(tables_, move), values, parts))
        return;
      if (auto unmet = find_unmet_condition(protocol(), id_at<ActionId>(action_of(tables_, move)),
                                            values, parts))
        found.all.emplace_back(id_at<MessageId>(move.message), std::move(*unmet));
    };
    for_each_move(tables_, each, visit, UnmetRecorder{*this, parts, guards}, matches.filter);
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
    const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
      if (!is_next(*this, action_of(tables_, move), values, {})) return;
      if (auto unmet =
              find_unmet_condition(protocol(), id_at<ActionId>(action_of(tables_, move)), values))
        found.all.emplace_back(id_at<MessageId>(move.message), std::move(*unmet));
    };
    for_each_move(tables_, each, visit, interpreter());
  }
  return found;
}

std::optional<UnmetCondition> MonitorProgram::unmet_end_condition(const State& state) const {
  std::vector<UnmetCondition> unmet;
  if (!has_data() || can_end(tables_, state->alternatives, UnmetRecorder{*this, {}, unmet}) ||
      unmet.empty())
    return std::nullopt;
  return unmet.front();
}

}  // namespace gtc::monitor

#include "compiler/dfa/concrete_spec.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

#include "compiler/model/structure.h"
#include "compiler/solver/solver.h"

namespace gtc {

using gt::detail::ActionResult;

ConcreteSpec::ConcreteSpec(const Dfa& dfa, Deadlines deadlines)
    : dfa_(dfa),
      protocol_(dfa.protocol()),
      deadlines_(deadlines),
      timers_(protocol_, dfa.alphabet(), Duration(1)),
      plan_(protocol_) {}

std::optional<ConcreteSpec::State> ConcreteSpec::start(InputValues& inputs,
                                                       const Budget& budget) const {
  Expressions& expressions = protocol_.expressions;
  State state{Automaton::initial, {}};
  llvm::SmallVector<ExprId> conditions{start_condition(protocol_)};
  bool lacks_input = false;
  for (const VariableId id : protocol_.variables.ids()) {
    const Variable& variable = protocol_.variables[id];
    const auto given = variable.initial ? inputs.end() : inputs.find(variable.name);
    state.variables.push_back(given != inputs.end() ? given->second : zero_of(variable.type));
    lacks_input |= !variable.initial && given == inputs.end();
    if (type_of_literal(state.variables.back()) != variable.type) return std::nullopt;
    if (given != inputs.end())
      conditions.push_back(expressions.make(
          Op::equal, {protocol_.expression_of(id), expressions.literal(given->second)}));
  }
  if (lacks_input) {
    const std::optional<Solution> chosen =
        Solver(protocol_, budget).solve(expressions.all(conditions));
    if (!chosen) return std::nullopt;
    state.variables = chosen->variables;
  }
  Values values = to_values(state.variables);
  if (!initialize(protocol_, values) ||
      !Evaluator(expressions, values).holds(expressions.all(conditions)))
    return std::nullopt;
  Literals first;
  for (const auto& [variable, value] : llvm::zip(protocol_.variables, values)) {
    first.push_back(to_literal(value, variable.type));
    if (!variable.initial) inputs[variable.name] = first.back();
  }
  state.variables = std::move(first);
  if (deadlines_ == Deadlines::followed)
    state.dues.assign(protocol_.timers.size(), gt::detail::unarmed);
  return state;
}

Valuation ConcreteSpec::valuation(const State& state, gt::detail::Changes* log) const {
  Valuation values(to_values(state.variables));
  values.collections = gt::detail::CollectionAccess(state.collections, log);
  values.plan = &plan_;
  return values;
}

ActionResult ConcreteSpec::run(State& state, ActionId action, const Values& parts) const {
  if (action == ActionId::none) return ActionResult::done;
  gt::detail::Changes log;
  Valuation values = valuation(state, &log);
  const ActionResult result = Program(protocol_, parts, &plan_).act(index(action), values);
  if (result != ActionResult::done) return result;
  Literals after;
  for (const auto& [variable, value] : llvm::zip(protocol_.variables, values))
    after.push_back(to_literal(value, variable.type));
  state.variables = std::move(after);
  log.apply(values.collections.recorded(), plan_.shapes(), state.collections);
  return result;
}

/// The automaton knows whether a timeout is armed, unless that has keys.
bool ConcreteSpec::is_armed(const State& state, SymbolId symbol, const Values& parts) const {
  const std::optional<TimerId> timer = timer_of(protocol_, dfa_.alphabet().symbols[symbol]);
  const LoweredTimer* rows = timer ? lowered_timer(protocol_, *timer) : nullptr;
  if (rows == nullptr) return true;
  const Valuation values = valuation(state);
  const Tick time = Evaluator(protocol_.expressions, values, parts).value(rows->due).integer();
  return time > 0 && time <= gt::detail::last_due;
}

void ConcreteSpec::have_effect(State& state, std::uint32_t effect, Values parts) const {
  const auto [number, arms] = timers_.effects[effect];
  const Timer& timer = protocol_.timers[id_at<TimerId>(number)];
  Tick duration = timer.duration.count();
  if (timer.computed_duration && arms) {
    const Valuation values = valuation(state);
    Evaluator evaluator(protocol_.expressions, values, parts);
    const double ticks = evaluator.value(*timer.computed_duration).floating() *
                         static_cast<double>(timers_.per_second);
    duration = evaluator.overflowed()
                   ? timers_.max_ticks
                   : std::llround(std::clamp(ticks, 1.0, static_cast<double>(timers_.max_ticks)));
  }
  if (timers_.rules[number].is_keyed) {
    for (const Op clock : {Op::ticks, Op::duration}) {
      if (const std::optional<PartId> part = protocol_.expressions.clock_part(clock))
        parts[index(*part)] = duration;
    }
    run(state, ActionId{timers_.actions[effect]}, parts);
  } else if (!arms || state.dues[number] == gt::detail::unarmed) {
    state.dues[number] = arms ? duration : gt::detail::unarmed;
  }
}

ConcreteSpec::Result ConcreteSpec::step(State& state, const Sample& event, LabelId* taken) const {
  const Values parts = to_values(event.parts);
  if (!is_armed(state, event.symbol, parts)) return Result::refused;
  llvm::SmallVector<std::uint32_t> effects;
  const gt::detail::TimedSymbol* timed = &timers_.symbols[index(event.symbol)];
  for (std::uint32_t i = timed[0].first_effect; i < timed[1].first_effect; ++i) {
    const std::uint32_t timer = timers_.effects[i].timer;
    const bool matters = timer < timers_.timeout_count ? timers_.rules[timer].is_keyed
                                                       : deadlines_ == Deadlines::followed;
    if (matters && run(state, timers_.conditions[i], parts) == ActionResult::done)
      effects.push_back(i);
  }
  for (const Edge edge : dfa_.automaton().edges(state.control)) {
    const Label label = dfa_.labels()[edge.label];
    if (label.symbol != event.symbol) continue;
    const ActionResult result = run(state, label.action, parts);
    if (result == ActionResult::out_of_range) return Result::unclear;
    if (result != ActionResult::done) continue;
    state.control = edge.target;
    for (const std::uint32_t effect : effects) have_effect(state, effect, parts);
    if (taken != nullptr) *taken = edge.label;
    return Result::taken;
  }
  return Result::refused;
}

bool ConcreteSpec::can_end(const State& state) const {
  const Valuation values = valuation(state);
  return Evaluator(protocol_.expressions, values)
      .holds(dfa_.ending(dfa_.automaton().finality(state.control)));
}

bool ConcreteSpec::may_take(const State& state, LabelId label) const {
  Valuation values = valuation(state);
  return Program(protocol_, {}, &plan_).act(index(dfa_.labels()[label].action), values) !=
         ActionResult::refused;
}

ConcreteSpec::Tick ConcreteSpec::due(const State& state, TimerId deadline) const {
  const LoweredTimer* rows = lowered_timer(protocol_, deadline);
  if (rows == nullptr) return state.dues[index(deadline)];
  const Valuation values = valuation(state);
  const Tick first = Evaluator(protocol_.expressions, values).value(rows->first_due).integer();
  return first <= gt::detail::last_due ? first : gt::detail::unarmed;
}

void ConcreteSpec::encode(const State& state, std::vector<Word>& words) const {
  words.push_back(index(state.control));
  for (const Tick each : state.dues) words.push_back(static_cast<Word>(each));
  gt::detail::WordWriter write(words);
  const Valuation values = valuation(state);
  Program(protocol_).write(values, write);
  for (const CollectionId id : protocol_.expressions.collections()) {
    const GrowingRows& rows = values.collections[index(id)];
    words.push_back(rows.size());
    for (const GrowingRows::Row row : rows.select([](GrowingRows::Row /*row*/) { return true; })) {
      for (const auto [column, type] : llvm::enumerate(protocol_.expressions[id].columns)) {
        const gt::detail::Cell cell = rows[row][static_cast<std::uint32_t>(column)];
        if (type == FieldType::string) {
          write(cell.string());
        } else {
          words.push_back(cell.word);
        }
      }
    }
  }
}

}  // namespace gtc

#include "monitor/cover/step_finder.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/model/matching.h"
#include "monitor/report/branch_findings.h"
#include "monitor/report/branch_steps.h"
#include "monitor/simulate/ending.h"

namespace gtc::monitor {

StepFinder::StepFinder(const Tracker& tracker, Sampler& sampler)
    : tracker_(tracker), sampler_(sampler) {
  std::set<ActionId> actions;
  for (const Term& term : protocol_.terms) actions.insert(term.action);
  if (protocol_.lowering) {
    for (const Term& term : protocol_.lowering->source->terms) actions.insert(term.action);
  }
  for (const ActionId action : actions) {
    add_predicates(expressions_[action].guard);
    add_predicates(expressions_[action].where);
  }
  for (const Timer& timer : protocol_.timers) {
    for (const MessageId id : timer.starts) add_predicates(where_of(protocol_, id));
  }
}

void StepFinder::add_predicates(ExprId condition) {
  constexpr std::size_t most = 64;
  const Expr& test = expressions_[condition];
  if (test.op == Op::all || test.op == Op::any || test.op == Op::negation) {
    for (const ExprId operand : test.operands) add_predicates(operand);
    return;
  }
  const auto is_internal = [&](const Expr& leaf) {
    return leaf.op == Op::element || (leaf.op == Op::variable &&
                                      is_branch_counter(protocol_, id_at<VariableId>(leaf.number)));
  };
  if (test.op != Op::literal && !test.reads_event && predicates_.size() < most &&
      !llvm::is_contained(predicates_, condition) && !expressions_.has_leaf(condition, is_internal))
    predicates_.push_back(condition);
}

/// The conditions on an event under which it makes a predicate true or false, or arms a timer.
const std::vector<ExprId>& StepFinder::outcomes(MessageId message, ActionId action) {
  const auto [found, is_new] = outcomes_.try_emplace({message, action});
  std::vector<ExprId>& conditions = found->second;
  if (!is_new) return conditions;
  const auto add = [&](ExprId condition) {
    if (expressions_[condition].reads_event)
      conditions.insert(conditions.end(), {condition, expressions_.negation(condition)});
  };
  for (const ExprId predicate : predicates_)
    add(expressions_.after(expressions_[action].assignments, predicate));
  for (const SymbolId symbol : program_.alphabet().symbols_of[message]) {
    for (const auto& arming : program_.system().store.conditional_armings(symbol))
      llvm::for_each(arming.wheres, add);
  }
  return conditions;
}

/// Adds that the event is of a started branch, for one in each state, and that it starts a branch.
void StepFinder::add_branch_keys(const Alternative& state, EachId id, MessageId message,
                                 std::set<ExprId>& conditions) {
  constexpr std::size_t most_branches = 32;
  const LoweredEach& each = protocol_.lowering->eaches[id];
  const Valuation values = program_.values_in(state);
  const auto takes = [&](const KeyedBranch& branch) {
    return llvm::is_contained(expected_by(program_, state, branch), message);
  };
  std::set<std::pair<std::uint32_t, std::string>> kinds;
  std::vector<ExprId> other_keys;
  const BranchList started = find_branches(protocol_, id, values, {}, most_branches, Reach::bounded,
                                           [](Row /*row*/) { return true; });
  for (const KeyedBranch& branch : started.first) {
    const ExprId is_its = is_of_branch(protocol_, message, branch);
    other_keys.push_back(expressions_.negation(is_its));
    if (kinds.emplace(branch.state_number(), branch.describe_variables()).second && takes(branch))
      conditions.insert(is_its);
  }
  const auto is_first = [&](const BranchState::Transition& step) {
    return step.message == message;
  };
  if (llvm::none_of(each.states.front().transitions, is_first)) return;
  KeyedBranch fresh(protocol_, id, values, KeyCells(each.state_column));
  fresh.forget();
  if (each.outer || each.is_reset_on_entry || takes(fresh))
    conditions.insert(expressions_.all(other_keys));
}

/// Conditions under which an event takes this action, one for each kind of branch that it may step.
std::set<ExprId> StepFinder::selectors(const Alternative& state, MessageId message, ActionId action,
                                       bool has_alternatives) {
  if (!is_inner_step(protocol_, action, std::nullopt))
    return {has_alternatives ? expressions_[action].where : ExprId::yes};
  std::set<ExprId> keys;
  for (const EachId id : protocol_.lowering->eaches.ids()) {
    if (is_step_of(expressions_, expressions_[action], protocol_.lowering->eaches[id]))
      add_branch_keys(state, id, message, keys);
  }
  return keys;
}

/// The conditions for each of which an event is sampled.
std::set<ExprId> StepFinder::cases(const State& state, SymbolId symbol) {
  if (sampler_.examples().parts(symbol).empty() || program_.timer_of(symbol)) return {ExprId::yes};
  const gt::detail::LazyTables& tables = program_.tables();
  const gt::detail::Matches matches(tables, index(symbol));
  std::set<ExprId> all;
  for (const Alternative& each : state->alternatives) {
    std::set<std::pair<MessageId, ActionId>> ways;
    const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
      const auto action = id_at<ActionId>(action_of(tables, move));
      if (matches.contains(move.message) && is_unlocked(tables, each, move.message) &&
          Evaluator(expressions_, values).holds(expressions_[action].guard))
        ways.emplace(id_at<MessageId>(move.message), action);
    };
    for_each_move(tables, each, visit, program_.interpreter(), matches.filter);
    for (const auto& [message, action] : ways) {
      for (const ExprId key :
           selectors(each, message, action, /*has_alternatives=*/ways.size() > 1)) {
        all.insert(key);
        for (const ExprId outcome : outcomes(message, action))
          all.insert(expressions_.all({key, outcome}));
      }
    }
  }
  return all;
}

/// An event that arms a timer also comes just before the next one fires, which may change the order
/// in which the two do.
std::vector<Duration> StepFinder::pauses(const TimedState& timed, SymbolId symbol) const {
  constexpr std::chrono::milliseconds margin{1};
  const auto is_armed = [&](const Timer& timer) {
    return llvm::any_of(program_.alphabet().symbols[symbol].messages,
                        [&](MessageId id) { return llvm::is_contained(timer.starts, id); });
  };
  if (protocol_.timers.size() < 2 || llvm::none_of(protocol_.timers, is_armed)) return {{}};
  const Duration calm = tracker_.simulator().calm_until(timed);
  if (calm == max_simulated_time || calm - margin <= timed.now()) return {{}};
  return {{}, calm - margin - timed.now()};
}

std::vector<SymbolId> StepFinder::next_symbols(const State& state) const {
  std::vector<SymbolId> symbols =
      program_.alphabet().symbols_of_any(expected_within(Reach::bounded, tracker_.dfa(), state));
  std::erase_if(symbols, [&](SymbolId symbol) {
    return !sampler_.examples().has(symbol) && !program_.timer_of(symbol);
  });
  return symbols;
}

std::vector<TrackedStep> StepFinder::steps(const TimedState& timed, SymbolId symbol) {
  std::vector<TrackedStep> found;
  const auto add = [&](TimedEvent event) {
    std::optional<TrackedStep> step = tracker_.try_step(timed, std::move(event));
    if (step) found.push_back(std::move(*step));
    return step.has_value();
  };
  for (const ExprId given : cases(timed.state, symbol)) {
    bool has_step = false;
    for (const Duration pause : pauses(timed, symbol)) {
      if (auto event = sampler_.accepted(timed.state, symbol, timed.now() + pause, given))
        has_step |= add({pause, std::move(*event)});
    }
    if (has_step) continue;
    if (auto later = sampler_.accepted_later(timed.state, symbol, given, timed.now(),
                                             tracker_.simulator().calm_until(timed)))
      add(std::move(*later));
  }
  return found;
}

}  // namespace gtc::monitor

#include "monitor/testing/run/obligations.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "monitor/cover/transitions.h"
#include "monitor/report/branch_findings.h"

namespace gtc::testing {

using monitor::TimedState;
using monitor::TrackedStep;

Obligations::Turn Obligations::turn_of(MessageId message) const {
  if (program_.protocol().messages[message].timer) return Turn::ours;
  Turn turn = Turn::nobody;
  for (const SymbolId symbol : program_.alphabet().symbols_of[message]) {
    if (wire_.is_ours(symbol)) return Turn::ours;
    if (wire_.is_theirs(symbol)) turn = Turn::theirs;
  }
  return turn;
}

Obligations::Turn Obligations::next_turn(const monitor::Alternative& part,
                                         bool counts_branches) const {
  const gt::detail::LazyTables& tables = program_.tables();
  const Expressions& expressions = program_.protocol().expressions;
  Turn turn = Turn::nobody;
  const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
    const auto action = id_at<ActionId>(action_of(tables, move));
    if (is_unlocked(tables, part, move.message) &&
        Evaluator(expressions, values).holds(expressions[action].guard) &&
        (counts_branches || !monitor::is_inner_step(program_.protocol(), action, std::nullopt)))
      turn = std::max(turn, turn_of(id_at<MessageId>(move.message)));
  };
  for_each_move(tables, part, visit, program_.interpreter());
  return turn;
}

/// While a branch of an `each` is open, it is that branch which tells whose turn it is.
Obligations::Turn Obligations::due_turn(const monitor::Alternative& whole,
                                        const gt::detail::Process& process,
                                        bool has_open_branch) const {
  const monitor::Alternative part{process, whole.store, whole.collections};
  const Program interpreter = program_.interpreter();
  gt::detail::Stepper stepper(program_.tables(), interpreter, {}, program_.values_in(whole));
  if (can_end(program_.tables(), process) && stepper.lets_end(process)) return Turn::nobody;
  Turn turn = Turn::nobody;
  if (process.node) {
    for (const gt::detail::ProcessPart& each : process.node->parts)
      turn = std::max(turn, due_turn(whole, each.process, has_open_branch));
  }
  return turn != Turn::nobody ? turn : next_turn(part, /*counts_branches=*/!has_open_branch);
}

/// The rows of an `each` that has ended may linger, so only the messages that are `next` count.
Obligations::Turn Obligations::due_turn(const monitor::Alternative& state,
                                        const std::vector<MessageId>& next) const {
  const Protocol& protocol = program_.protocol();
  if (!protocol.lowering) return due_turn(state, state.type, /*has_open_branch=*/false);
  const Valuation values = program_.values_in(state);
  constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
  std::vector<KeyedBranch> open;
  for (const EachId id : protocol.lowering->eaches.ids())
    llvm::append_range(open, find_open_branches(protocol, id, values, {}, all, Reach::whole).first);
  Turn turn = due_turn(state, state.type, !open.empty());
  for (const KeyedBranch& branch : open) {
    const bool has_open_inner = llvm::any_of(
        open, [&](const KeyedBranch& each) { return each.each().outer == branch.id(); });
    const std::vector<MessageId> expected = monitor::expected_by(program_, state, branch);
    for (const BranchState::Transition& step : branch.state().transitions) {
      if (llvm::is_contained(expected, step.message) && llvm::is_contained(next, step.message) &&
          !(has_open_inner && monitor::is_inner_step(protocol, step.action, branch.id())))
        turn = std::max(turn, turn_of(step.message));
    }
  }
  return turn;
}

bool Obligations::is_their_turn(const monitor::State& state) const {
  if (dfa_.can_end(state) || !may_speak(state)) return false;
  const std::vector<MessageId> next = dfa_.unlocked(state);
  return llvm::none_of(next, [&](MessageId id) { return turn_of(id) == Turn::ours; }) ||
         llvm::all_of(state->alternatives,
                      [&](const auto& each) { return due_turn(each, next) == Turn::theirs; });
}

bool Obligations::may_speak(const monitor::State& state) const {
  return llvm::any_of(dfa_.expected(state), [&](SymbolId id) { return wire_.is_theirs(id); });
}

/// The limits are low, since the implementation's timers run meanwhile.
Obligations::Prerequisite Obligations::search(const TimedState& from, monitor::SearchGoal goal) {
  constexpr std::size_t most_steps = 1000;
  monitor::NoveltySearch ways(finder_, std::move(goal), {from}, {most_steps, most_steps});
  if (std::optional<monitor::Way> way = ways.next()) return {Answer::yes, std::move(way->steps)};
  return {ways.has_given_up() ? Answer::unknown : Answer::no};
}

bool Obligations::reaches_end(const TrackedStep& step) const {
  return dfa_.can_end(step.after.state);
}

Answer Obligations::can_reach_end(const TimedState& timed) {
  return search(timed, {[&](const TrackedStep& step) { return reaches_end(step); }}).exists;
}

/// Whether conditions on `now` hold back every event of the implementation's.
bool Obligations::must_wait_for_clock(const TimedState& timed) {
  const auto can_come_now = [&](SymbolId symbol) {
    return wire_.is_theirs(symbol) &&
           llvm::any_of(finder_.steps(timed, symbol),
                        [](const TrackedStep& step) { return step.event.pause == Duration(); });
  };
  return program_.clock_parts().now &&
         llvm::none_of(finder_.next_symbols(timed.state), can_come_now);
}

Answer Obligations::find_is_owed(const TimedState& timed) {
  if (!is_their_turn(timed.state)) return Answer::no;
  if (must_wait_for_clock(timed)) return Answer::unknown;
  const Protocol& protocol = program_.protocol();
  const Protocol& written = protocol.lowering ? *protocol.lowering->source : protocol;
  const auto is_timeout = [](const Timer& timer) { return timer.timeout.has_value(); };
  // Nothing else lets one branch hold up another.
  if (written.variables.empty() && written.expressions.collection_count() == 0 &&
      written.constraints.empty() && llvm::none_of(written.timers, is_timeout))
    return Answer::yes;

  std::set<SymbolId> our_symbols;
  std::set<monitor::TransitionId> our_transitions;
  for (const SymbolId symbol : finder_.next_symbols(timed.state)) {
    if (!wire_.is_ours(symbol) && !program_.timer_of(symbol)) continue;
    our_symbols.insert(symbol);
    for (const TrackedStep& step : finder_.steps(timed, symbol))
      our_transitions.insert(step.taken.begin(), step.taken.end());
  }
  if (our_symbols.empty()) return Answer::yes;
  // In a DFA, a step of one branch is another transition whenever another branch has moved.
  const auto is_open_now = [&](const TrackedStep& step) {
    return our_symbols.contains(step.event.event.symbol) &&
           (program_.automaton() != nullptr ||
            llvm::any_of(step.taken, [&](auto id) { return our_transitions.contains(id); }));
  };
  const monitor::SearchGoal without_gtc{[&](const TrackedStep& step) { return reaches_end(step); },
                                        [&](const TimedState& /*before*/, const TrackedStep& step) {
                                          return is_open_now(step) ? std::nullopt
                                                                   : std::optional(1.0);
                                        }};
  if (search(timed, without_gtc).exists == Answer::yes) return Answer::yes;
  return can_reach_end(timed) == Answer::yes ? Answer::no : Answer::unknown;
}

Answer Obligations::is_owed(const TimedState& timed) {
  if (latest_owed_.first != timed.state || program_.clock_parts().now)
    latest_owed_ = {timed.state, find_is_owed(timed)};
  return latest_owed_.second;
}

bool Obligations::is_their_deadline(TimerId timer) const {
  const Timer& deadline = program_.protocol().timers[timer];
  return !deadline.timeout &&
         llvm::none_of(deadline.answers, [&](MessageId id) { return turn_of(id) == Turn::ours; });
}

std::vector<SymbolId> Obligations::answers_of(TimerId timer) const {
  return program_.alphabet().symbols_of_any(program_.protocol().timers[timer].answers);
}

bool Obligations::is_answer(TimerId timer, SymbolId symbol) const {
  return llvm::is_contained(answers_of(timer), symbol);
}

bool Obligations::may_meet(TimerId timer, const monitor::State& state) const {
  const std::vector<SymbolId> answers = answers_of(timer);
  return is_their_deadline(timer) && llvm::any_of(dfa_.expected(state), [&](SymbolId symbol) {
           return llvm::is_contained(answers, symbol);
         });
}

Obligations::Prerequisite Obligations::find_prerequisite(TimerId timer, const TimedState& timed) {
  const std::vector<SymbolId> answers = answers_of(timer);
  const std::vector<SymbolId> expected = dfa_.expected(timed.state);
  const auto is_further_answer = [&](SymbolId symbol) {
    return wire_.is_theirs(symbol) && llvm::is_contained(answers, symbol) &&
           !llvm::is_contained(expected, symbol);
  };
  const bool can_end = dfa_.can_end(timed.state);
  if ((can_end && llvm::none_of(answers, is_further_answer)) || is_owed(timed) == Answer::yes)
    return {Answer::no};
  const auto helps = [&](const TrackedStep& step) {
    const monitor::State& after = step.after.state;
    return llvm::any_of(dfa_.expected(after), is_further_answer) ||
           (!can_end && may_meet(timer, after) && (dfa_.can_end(after) || is_their_turn(after)));
  };
  const auto cost = [&](const TimedState& before, const TrackedStep& step) {
    const SymbolId symbol = step.event.event.symbol;
    const bool is_usable = !llvm::is_contained(answers, symbol) &&
                           (before.state != timed.state || wire_.is_ours(symbol));
    return is_usable ? std::optional(1.0) : std::nullopt;
  };
  return search(timed, {helps, cost});
}

Obligations::Prerequisite Obligations::prerequisite(TimerId timer, const TimedState& timed) {
  auto& [state, found] = latest_prerequisites_[timer];
  if (state != timed.state) {
    found = find_prerequisite(timer, timed);
    state = timed.state;
  }
  return found;
}

}  // namespace gtc::testing

#include "monitor/testing/debts.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/cover/transitions.h"
#include "monitor/report/branch_findings.h"

namespace gtc::testing {

Debts::Turn Debts::turn_of(MessageId message) const {
  if (program_.protocol().messages[message].timer) return Turn::ours;
  Turn turn = Turn::nobody;
  for (const SymbolId symbol : program_.alphabet().symbols_of[message]) {
    if (wire_.is_ours(symbol)) return Turn::ours;
    if (wire_.is_theirs(symbol)) turn = Turn::theirs;
  }
  return turn;
}

Debts::Turn Debts::turn_in(const monitor::Alternative& part, bool counts_branches) const {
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
Debts::Turn Debts::debt_of(const monitor::Alternative& whole, const gt::detail::Process& process,
                           bool has_open_branch) const {
  const monitor::Alternative part{process, whole.store, whole.collections};
  const Program interpreter = program_.interpreter();
  gt::detail::Stepper stepper(program_.tables(), interpreter, {}, program_.values_in(whole));
  if (can_end(program_.tables(), process) && stepper.lets_end(process)) return Turn::nobody;
  Turn turn = Turn::nobody;
  if (process.node) {
    for (const gt::detail::ProcessPart& each : process.node->parts)
      turn = std::max(turn, debt_of(whole, each.process, has_open_branch));
  }
  return turn != Turn::nobody ? turn : turn_in(part, /*counts_branches=*/!has_open_branch);
}

/// The rows of an `each` that has ended may linger, so only the messages that are `next` count.
Debts::Turn Debts::debt_of(const monitor::Alternative& state,
                           const std::vector<MessageId>& next) const {
  const Protocol& protocol = program_.protocol();
  if (!protocol.lowering) return debt_of(state, state.type, /*has_open_branch=*/false);
  const Valuation values = program_.values_in(state);
  constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
  std::vector<KeyedBranch> open;
  for (const EachId id : protocol.lowering->eaches.ids())
    llvm::append_range(open, find_open_branches(protocol, id, values, {}, all, Reach::whole).first);
  Turn turn = debt_of(state, state.type, !open.empty());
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

bool Debts::is_owed(const monitor::State& state) const {
  if (dfa_.can_end(state) || !may_speak(state)) return false;
  const std::vector<MessageId> next = dfa_.unlocked(state);
  if (llvm::none_of(next, [&](MessageId id) { return turn_of(id) == Turn::ours; })) return true;
  return program_.net() == nullptr && llvm::all_of(state->alternatives, [&](const auto& each) {
           return debt_of(each, next) == Turn::theirs;
         });
}

bool Debts::may_speak(const monitor::State& state) const {
  return llvm::any_of(dfa_.expected(state), [&](SymbolId id) { return wire_.is_theirs(id); });
}

bool Debts::is_their_deadline(TimerId timer) const {
  const Timer& deadline = program_.protocol().timers[timer];
  return !deadline.timeout &&
         llvm::none_of(deadline.answers, [&](MessageId id) { return turn_of(id) == Turn::ours; });
}

bool Debts::may_meet(TimerId timer, const monitor::State& state) const {
  const std::vector<SymbolId> answers =
      program_.alphabet().symbols_of_any(program_.protocol().timers[timer].answers);
  return is_their_deadline(timer) && llvm::any_of(dfa_.expected(state), [&](SymbolId symbol) {
           return llvm::is_contained(answers, symbol);
         });
}

}  // namespace gtc::testing

#include "monitor/report/keyed_locks.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// The parts of `condition` that do not hold, or nothing if it does.
std::optional<Condition> unseen_part(const Condition& condition,
                                     llvm::function_ref<bool(MessageId)> is_seen) {
  Condition rest{condition.kind, condition.span, condition.message};
  if (condition.kind == Condition::Kind::seen)
    return is_seen(condition.message) ? std::nullopt : std::optional(rest);
  for (const Condition& operand : condition.operands) {
    if (std::optional<Condition> unseen = unseen_part(operand, is_seen)) {
      rest.operands.push_back(std::move(*unseen));
    } else if (condition.kind == Condition::Kind::any) {
      return std::nullopt;
    }
  }
  if (rest.operands.empty()) return std::nullopt;
  return rest.operands.size() == 1 ? std::move(rest.operands.front()) : std::move(rest);
}

/// What the constraint waits for, for the keys of the event that `evaluator` reads.
std::optional<Condition> awaited_by(const Constraint& constraint, const LoweredConstraint& lowered,
                                    Evaluator& evaluator) {
  return unseen_part(constraint.condition, [&](MessageId awaited) {
    const auto place = std::ranges::lower_bound(constraint.awaited, awaited);
    return evaluator.holds(
        lowered.seen[static_cast<std::size_t>(place - constraint.awaited.begin())]);
  });
}

}  // namespace

std::vector<Mark> keyed_locks(const MonitorProgram& program, const State& state, SymbolId symbol,
                              Parts parts) {
  constexpr std::size_t most = 3;
  const Protocol& protocol = program.protocol();
  std::vector<Mark> marks;
  if (!protocol.lowering || state->alternatives.empty() || parts.empty()) return marks;
  const Valuation values = program.values_in(state->alternatives.front());
  Evaluator evaluator(protocol.expressions, values, parts);
  for (const LoweredConstraint& lowered : protocol.lowering->constraints) {
    const Constraint& constraint = protocol.lowering->source->constraints[lowered.source];
    if (marks.size() == most ||
        !std::ranges::binary_search(program.alphabet().symbols_of[constraint.subject], symbol))
      continue;
    if (const std::optional<Condition> rest = awaited_by(constraint, lowered, evaluator))
      marks.push_back({rest->span, concat(protocol.messages[constraint.subject].name, " waits for ",
                                          shortened(to_text(protocol, *rest), 80))});
  }
  return marks;
}

bool is_locked_in(const MonitorProgram& program, const Valuation& values, const KeyedBranch& branch,
                  MessageId message) {
  const Protocol& protocol = program.protocol();
  const std::vector<KeyId>& keys = branch.each().keys;
  return llvm::any_of(protocol.lowering->constraints, [&](const LoweredConstraint& lowered) {
    const Constraint& constraint = protocol.lowering->source->constraints[lowered.source];
    const auto is_known = [&](KeyId key) { return llvm::is_contained(keys, key); };
    if (constraint.subject != message || !llvm::all_of(constraint.keys, is_known)) return false;
    Values parts(protocol.expressions.part_count());
    for (std::size_t column = 0; const KeyId key : keys) {
      for (const PartId part : parts_of_key(protocol, message, key))
        parts[index(part)] = to_value(branch.key()[column++], protocol.expressions[part].type);
    }
    Evaluator evaluator(protocol.expressions, values, parts);
    return awaited_by(constraint, lowered, evaluator).has_value();
  });
}

}  // namespace gtc::monitor

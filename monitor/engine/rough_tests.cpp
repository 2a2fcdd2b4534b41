#include "monitor/engine/rough_tests.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <utility>

#include "compiler/data/elements.h"
#include "compiler/support/sorted_set.h"

namespace gtc::monitor {
namespace {

using gt::detail::ActionResult;

/// Whether evaluating the expression may visit more rows than a bounded reach allows.
bool visits_many(const Expressions& expressions, const Valuation& values, ExprId id) {
  const Expr& node = expressions[id];
  if (node.op == Op::exists || node.op == Op::count || node.op == Op::same) {
    const CollectionId visited = expressions.collection_id(node.operands.front());
    if (!is_within(Reach::bounded, values.collections[index(visited)])) return true;
  }
  return llvm::any_of(node.operands,
                      [&](ExprId operand) { return visits_many(expressions, values, operand); });
}

/// Runs actions without an event as Program does, but never visits many rows.
struct RoughProgram {
  using Values = Valuation;

  Values read(gt::detail::WordReader words) const { return program.interpreter().read(words); }

  ActionResult act(std::uint32_t number, Values& values) const {
    const Expressions& expressions = program.protocol().expressions;
    const auto id = id_at<ActionId>(number);
    const std::array tests{expressions[id].guard, program.system().plan.without_event(id)};
    if (llvm::none_of(tests, [&](ExprId test) { return visits_many(expressions, values, test); }))
      return program.interpreter().act(number, values);
    Evaluator evaluator(expressions, values);
    const auto may = [&](ExprId test) {
      return may_hold(expressions, values, evaluator, test, costly);
    };
    return llvm::all_of(tests, may) ? ActionResult::done : ActionResult::refused;
  }

  const MonitorProgram& program;
  CostlyTests costly;
};

}  // namespace

bool may_hold(const Expressions& expressions, const Valuation& values, Evaluator& evaluator,
              ExprId condition, CostlyTests costly) {
  const Expr& node = expressions[condition];
  const auto operand_may = [&](ExprId id) {
    return may_hold(expressions, values, evaluator, id, costly);
  };
  if (node.op == Op::all) return llvm::all_of(node.operands, operand_may);
  if (node.op == Op::any) return llvm::any_of(node.operands, operand_may);
  if (node.op == Op::is_next) return operand_may(node.operands.back());
  if (node.reads_event) return true;
  return visits_many(expressions, values, condition) ? costly == CostlyTests::hold
                                                     : evaluator.holds(condition);
}

std::vector<MessageId> roughly_allowed(const MonitorProgram& program,
                                       const gt::detail::Alternatives& states, CostlyTests costly) {
  std::vector<MessageId> messages;
  const auto has_events = [&](std::uint32_t number) {
    return program.alphabet().own_symbol[id_at<MessageId>(number)].has_value();
  };
  const auto add = [&](std::uint32_t number) { messages.push_back(id_at<MessageId>(number)); };
  for (const Alternative& each : states)
    for_each_allowed(program.tables(), each, has_events, add, RoughProgram{program, costly});
  return sorted_set(std::move(messages));
}

}  // namespace gtc::monitor

#include "compiler/model/evaluate.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cassert>

#include "compiler/model/actions/collection_plan.h"
#include "compiler/model/actions/compiled_actions.h"
#include "compiler/model/actions/time_comparison.h"
#include "runtime/gt/dynamic_timers.hpp"

namespace gtc {
namespace {

template <class Operand>
bool relates(Op op, const Operand& a, const Operand& b) {
  switch (op) {
    case Op::equal:
      return a == b;
    case Op::unequal:
      return a != b;
    case Op::less:
      return a < b;
    case Op::at_least:
      return a >= b;
    case Op::greater:
      return a > b;
    default:
      return a <= b;
  }
}

bool reads_column(Op op) {
  return op == Op::element || op == Op::entry || op == Op::first || op == Op::last;
}

template <class Held>
Held read_one(gt::detail::WordReader& words) {
  Held held{};
  words(held);
  return held;
}

/// Whether an action's effects read the event.
bool effects_read_event(const Expressions& expressions, const Action& action) {
  const auto reads = [&](ExprId id) { return expressions[id].reads_event; };
  return llvm::any_of(action.assignments,
                      [&](const Assignment& each) { return reads(each.value); }) ||
         llvm::any_of(action.updates, [&](const Update& each) {
           return reads(each.collection) || reads(each.condition) ||
                  llvm::any_of(each.values, reads);
         });
}

}  // namespace

gt::Value to_value(const Literal& literal) {
  return std::visit([](const auto& held) { return gt::Value(held); }, literal);
}

gt::Value to_value(const gt::detail::Cell& cell, FieldType type) {
  if (type == FieldType::boolean) return cell.boolean();
  if (type == FieldType::integer) return cell.integer();
  if (type == FieldType::floating) return cell.floating();
  return cell.string();
}

gt::detail::Cell to_cell(const gt::Value& value, FieldType type) {
  if (type == FieldType::string) return value.string();
  if (type == FieldType::floating) return value.floating();
  return value.integer();
}

Literal to_literal(const gt::Value& value, FieldType type) {
  if (type == FieldType::boolean) return value.integer() != 0;
  if (type == FieldType::integer) return value.integer();
  if (type == FieldType::floating) return value.floating();
  return std::string(value.string());
}

bool is_of_type(const gt::Value& value, FieldType type) {
  using Type = gt::Value::Type;
  constexpr std::array types{Type::boolean, Type::integer, Type::floating, Type::string};
  return value.type() == types.at(static_cast<std::size_t>(type)) ||
         (value.type() == Type::integer && type == FieldType::floating);
}

Values to_values(const Literals& literals) {
  Values values;
  for (const Literal& literal : literals) values.push_back(to_value(literal));
  return values;
}

std::int64_t Evaluator::integer(ExprId id) {
  const Expr& expression = expressions_[id];
  switch (expression.op) {
    case Op::literal:
      return std::get<std::int64_t>(expression.literal);
    case Op::element:
    case Op::entry:
    case Op::first:
    case Op::last:
      return read_column(expression).integer();
    case Op::choose:
      return integer(chosen(expression));
    case Op::size:
      return rows(expression.operands.front()).size();
    case Op::count:
      return count(expression);
    case Op::lookup:
      return item_or_zero(expressions_.table_of(expression), integer(expression.operands.front()));
    default:
      break;
  }
  if (expression.operands.empty()) return leaf(expression).integer();
  const std::int64_t a = integer(expression.operands.front());
  const std::int64_t b = integer(expression.operands.back());
  if (expression.op == Op::add) return checked_.add(a, b);
  if (expression.op == Op::subtract) return checked_.subtract(a, b);
  if (expression.op == Op::multiply) return checked_.multiply(a, b);
  if (expression.op == Op::mask) return a & b;
  return expression.op == Op::divide ? a / b : a % b;
}

double Evaluator::floating(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.op == Op::literal) return std::get<double>(expression.literal);
  if (reads_column(expression.op)) return read_column(expression).floating();
  if (expression.operands.empty()) return checked_.finite(leaf(expression).floating());
  if (expression.op == Op::choose) return floating(chosen(expression));
  if (expression.op == Op::to_float)
    return static_cast<double>(integer(expression.operands.front()));
  const double a = floating(expression.operands.front());
  const double b = floating(expression.operands.back());
  if (expression.op == Op::add) return checked_.finite(a + b);
  if (expression.op == Op::subtract) return checked_.finite(a - b);
  return checked_.finite(expression.op == Op::multiply ? a * b : a / b);
}

std::string_view Evaluator::string(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.op == Op::literal) return std::get<std::string>(expression.literal);
  if (reads_column(expression.op)) return read_column(expression).string();
  return expression.op == Op::choose ? string(chosen(expression)) : leaf(expression).string();
}

gt::detail::Cell Evaluator::cell(ExprId id) {
  const FieldType type = expressions_[id].type;
  if (type == FieldType::boolean) return holds(id);
  if (type == FieldType::integer) return integer(id);
  if (type == FieldType::floating) return floating(id);
  return string(id);
}

bool Evaluator::compare(const Expr& comparison) {
  const ExprId a = comparison.operands.front();
  const ExprId b = comparison.operands.back();
  switch (expressions_[a].type) {
    case FieldType::boolean:
      return relates(comparison.op, holds(a), holds(b));
    case FieldType::integer:
      return relates(comparison.op, integer(a), integer(b));
    case FieldType::floating:
      if (const Expr* now = compared_now(expressions_, comparison)) {
        return relates(comparison.op,
                       gt::detail::time_difference(floating(a), floating(b), leaf(*now).floating()),
                       0.0);
      }
      return relates(comparison.op, floating(a), floating(b));
    case FieldType::string:
      break;
  }
  return relates(comparison.op, string(a), string(b));
}

bool Evaluator::holds(ExprId condition) {
  if (condition <= ExprId::yes) return condition == ExprId::yes;
  const Expr& expression = expressions_[condition];
  const auto operand_holds = [&](ExprId operand) { return holds(operand); };
  if (is_comparison(expression.op)) return compare(expression);
  if (reads_column(expression.op)) return read_column(expression).boolean();
  switch (expression.op) {
    case Op::all:
      return llvm::all_of(expression.operands, operand_holds);
    case Op::any:
      return llvm::any_of(expression.operands, operand_holds);
    case Op::negation:
      return !holds(expression.operands.front());
    case Op::is_whole:
      return value(expression.operands.front()).type() == gt::Value::Type::integer;
    case Op::choose:
      return holds(chosen(expression));
    case Op::starts_with:
      return string(expression.operands.front()).starts_with(string(expression.operands.back()));
    case Op::contains:
      return find(expression) != 0;
    case Op::same:
      return rows(expression.operands.front()).equals(rows(expression.operands.back()));
    case Op::exists:
      return exists(expression);
    case Op::is_next:
    case Op::is_unlocked:
      return holds(expression.operands.front());
    default:
      return leaf(expression).integer() != 0;
  }
}

gt::Value Evaluator::value(ExprId id) { return to_value(cell(id), expressions_[id].type); }

Valuation Program::read(gt::detail::WordReader words) const {
  Valuation values;
  values.plan = plan_;
  for (const Variable& variable : protocol_.variables) {
    if (variable.type == FieldType::integer) {
      values.emplace_back(read_one<std::int64_t>(words));
    } else if (variable.type == FieldType::boolean) {
      values.emplace_back(read_one<bool>(words));
    } else if (variable.type == FieldType::floating) {
      values.emplace_back(read_one<double>(words));
    } else {
      values.emplace_back(read_one<std::string_view>(words));
    }
  }
  return values;
}

[[gnu::flatten]] void Program::write(const gtc::Values& values,
                                     gt::detail::WordWriter words) const {
  for (const auto& [variable, value] : llvm::zip(protocol_.variables, values)) {
    if (variable.type == FieldType::string) {
      words(value.string());
    } else if (variable.type == FieldType::floating) {
      words(value.floating());
    } else {
      words(value.integer());
    }
  }
}

bool Program::has_strings() const {
  return llvm::any_of(protocol_.variables,
                      [](const Variable& each) { return each.type == FieldType::string; });
}

gt::detail::ActionResult Program::act(std::uint32_t action, Valuation& values) const {
  if (action == 0) return gt::detail::ActionResult::done;
  const auto id = id_at<ActionId>(action);
  const CompiledAction* compiled = compiled_ != nullptr ? compiled_->find(id) : nullptr;
  if (compiled != nullptr && (!parts_.empty() || !compiled->needs_event))
    return run_compiled(protocol_.expressions, protocol_.expressions[id], *compiled, values,
                        parts_);
  return run(id, {protocol_.expressions, values, parts_}, values, values.collections);
}

gt::detail::ActionResult Program::act(std::uint32_t action, gtc::Values& values) const {
  gt::detail::CollectionAccess none;
  return run(id_at<ActionId>(action), {protocol_.expressions, values, parts_}, values, none);
}

gt::detail::ActionResult Program::run(ActionId id, Evaluator evaluator, gtc::Values& values,
                                      gt::detail::CollectionAccess& changed) const {
  using gt::detail::ActionResult;
  const Action& action = protocol_.expressions[id];
  const auto unless_overflowed = [&](ActionResult result) {
    return evaluator.overflowed() ? ActionResult::out_of_range : result;
  };

  if (!evaluator.holds(action.guard)) return unless_overflowed(ActionResult::refused);
  if (parts_.empty() &&
      (action.where != ExprId::yes || effects_read_event(protocol_.expressions, action))) {
    const bool may_hold = plan_ == nullptr || evaluator.holds(plan_->without_event(id));
    return unless_overflowed(may_hold ? ActionResult::needs_event : ActionResult::refused);
  }
  if (!evaluator.holds(action.where)) return unless_overflowed(ActionResult::refused);
  gtc::Values results;
  for (const Assignment& each : action.assignments) results.push_back(evaluator.value(each.value));
  // Asking what may come next must not cost as much as a loop.
  if (changed.has_log() || !parts_.empty()) evaluator.record(action.updates, changed);
  if (evaluator.overflowed()) return ActionResult::out_of_range;
  for (const auto& [each, result] : llvm::zip(action.assignments, results))
    values[index(each.variable)] = result;
  return ActionResult::done;
}

const gt::detail::RowShape* Program::shapes() const {
  assert(plan_ != nullptr && "only a program with a plan makes changes");
  return plan_->shapes();
}

std::uint32_t Program::relaxed(std::uint32_t action, bool tests_locks) const {
  if (plan_ == nullptr) return 0;
  return index(plan_->relaxed(id_at<ActionId>(action),
                              tests_locks ? Relaxation::unlocked : Relaxation::next));
}

bool initialize(const Protocol& protocol, Values& values) {
  Evaluator evaluator(protocol.expressions, values);
  for (const VariableId id : protocol.variables.ids()) {
    if (const std::optional<ExprId> initial = protocol.variables[id].initial)
      values[index(id)] = evaluator.value(*initial);
  }
  return !evaluator.overflowed();
}

}  // namespace gtc

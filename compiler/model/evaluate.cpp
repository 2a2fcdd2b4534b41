#include "compiler/model/evaluate.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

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

template <class Held>
gt::Value read_one(gt::detail::WordReader& words) {
  Held held{};
  words(held);
  return held;
}

}  // namespace

gt::Value to_value(const Literal& literal) {
  return std::visit([](const auto& held) { return gt::Value(held); }, literal);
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
  if (expression.op == Op::literal) return std::get<std::int64_t>(expression.literal);
  if (expression.operands.empty()) return leaf(expression).integer();
  const std::int64_t a = integer(expression.operands.front());
  const std::int64_t b = integer(expression.operands.back());
  if (expression.op == Op::add) return checked_.add(a, b);
  if (expression.op == Op::subtract) return checked_.subtract(a, b);
  if (expression.op == Op::multiply) return checked_.multiply(a, b);
  return expression.op == Op::divide ? a / b : a % b;
}

double Evaluator::floating(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.op == Op::literal) return std::get<double>(expression.literal);
  if (expression.operands.empty()) return checked_.finite(leaf(expression).floating());
  if (expression.op == Op::to_float)
    return static_cast<double>(integer(expression.operands.front()));
  const double a = floating(expression.operands.front());
  const double b = floating(expression.operands.back());
  if (expression.op == Op::add) return checked_.finite(a + b);
  if (expression.op == Op::subtract) return checked_.finite(a - b);
  return checked_.finite(expression.op == Op::multiply ? a * b : a / b);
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
      return relates(comparison.op, floating(a), floating(b));
    case FieldType::string:
      break;
  }
  return relates(comparison.op, value(a).string(), value(b).string());
}

bool Evaluator::holds(ExprId condition) {
  if (condition <= ExprId::yes) return condition == ExprId::yes;
  const Expr& expression = expressions_[condition];
  const auto operand_holds = [&](ExprId operand) { return holds(operand); };
  if (is_comparison(expression.op)) return compare(expression);
  if (expression.op == Op::all) return llvm::all_of(expression.operands, operand_holds);
  if (expression.op == Op::any) return llvm::any_of(expression.operands, operand_holds);
  if (expression.op == Op::negation) return !holds(expression.operands.front());
  if (expression.op == Op::is_whole)
    return value(expression.operands.front()).type() == gt::Value::Type::integer;
  return leaf(expression).integer() != 0;
}

gt::Value Evaluator::value(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.type == FieldType::boolean) return holds(id);
  if (expression.type == FieldType::integer) return integer(id);
  if (expression.type == FieldType::floating) return floating(id);
  return expression.op == Op::literal ? to_value(expression.literal) : leaf(expression);
}

Values Program::read(gt::detail::WordReader words) const {
  constexpr std::array readers{read_one<bool>, read_one<std::int64_t>, read_one<double>,
                               read_one<std::string_view>};
  Values values;
  for (const Variable& variable : protocol_.variables)
    values.push_back(readers.at(static_cast<std::size_t>(variable.type))(words));
  return values;
}

void Program::write(const Values& values, gt::detail::WordWriter words) const {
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

gt::detail::ActionResult Program::act(std::uint32_t action, Values& values) const {
  using gt::detail::ActionResult;
  if (action == 0) return ActionResult::done;
  const Expressions& expressions = protocol_.expressions;
  const auto& [guard, where, assignments, updates] = expressions[id_at<ActionId>(action)];
  Evaluator evaluator(expressions, values, parts_);
  const auto unless_overflowed = [&](ActionResult result) {
    return evaluator.overflowed() ? ActionResult::out_of_range : result;
  };
  const auto reads_event = [&](const Assignment& each) {
    return expressions[each.value].reads_event;
  };

  if (!evaluator.holds(guard)) return unless_overflowed(ActionResult::refused);
  if (parts_.empty() && (where != ExprId::yes || llvm::any_of(assignments, reads_event)))
    return unless_overflowed(ActionResult::needs_event);
  if (!evaluator.holds(where)) return unless_overflowed(ActionResult::refused);
  Values results;
  for (const Assignment& each : assignments) results.push_back(evaluator.value(each.value));
  if (evaluator.overflowed()) return ActionResult::out_of_range;
  for (const auto& [each, result] : llvm::zip(assignments, results))
    values[index(each.variable)] = result;
  return ActionResult::done;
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

#include "compiler/model/expressions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>

#include <algorithm>
#include <utility>

#include "compiler/model/evaluate.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The negation of a comparison, which is its neighbour in Op.
Op opposite(Op comparison) {
  const int first = static_cast<int>(Op::equal);
  return static_cast<Op>(first + ((static_cast<int>(comparison) - first) ^ 1));
}

}  // namespace

Literal zero_of(FieldType type) {
  const std::array<Literal, 4> zeros{false, std::int64_t{0}, 0.0, std::string()};
  return zeros.at(static_cast<std::size_t>(type));
}

Expressions::Expressions() {
  literal(false);
  literal(true);
  action(ExprId::yes);
}

ExprId Expressions::intern(Expr expression) {
  llvm::SmallVector<Word> shape{static_cast<Word>(expression.op), expression.number};
  for (const ExprId operand : expression.operands) {
    const Expr& inner = (*this)[operand];
    shape.push_back(index(operand));
    expression.reads_event |= inner.reads_event;
    expression.depth = std::max(expression.depth, inner.depth + 1);
    expression.size += inner.size;
    if (expression.depth > max_expression_depth || expression.size > max_expression_size ||
        expressions_.size() > max_expressions) {
      throw TooLarge(concat("a condition has more than ", with_commas(max_expression_size),
                            " parts or nests more than ", max_expression_depth,
                            " deep, or there are too many, once each `let` is written out"),
                     "keep a part of it in a variable, or put an event between the conditions");
    }
  }
  const std::uint32_t number = shapes_.intern(Words(shape));
  if (number == expressions_.size()) expressions_.push_back(std::move(expression));
  return id_at<ExprId>(number);
}

ExprId Expressions::literal(const Literal& value) {
  const auto count = static_cast<std::uint32_t>(literal_numbers_.size());
  return intern({Op::literal,
                 static_cast<FieldType>(value.index()),
                 literal_numbers_.try_emplace(value, count).first->second,
                 {},
                 value});
}

ExprId Expressions::variable(VariableId id, FieldType type) {
  return intern({Op::variable, type, index(id)});
}

ExprId Expressions::earlier(ExprId variable) {
  return intern({Op::earlier, (*this)[variable].type, (*this)[variable].number});
}

ExprId Expressions::part(const EventPart& part) {
  const auto [entry, is_new] =
      part_numbers_.try_emplace(part, static_cast<std::uint32_t>(parts_.size()));
  if (is_new) parts_.push_back(part);
  return intern({.op = Op::part, .type = part.type, .number = entry->second, .reads_event = true});
}

ExprId Expressions::negation(ExprId condition) {
  const Expr& negated = (*this)[condition];
  if (negated.op == Op::literal) return condition == ExprId::yes ? ExprId::no : ExprId::yes;
  if (negated.op == Op::negation) return negated.operands.front();
  if (is_comparison(negated.op)) return make(opposite(negated.op), negated.operands);
  return intern({Op::negation, FieldType::boolean, 0, {condition}});
}

ExprId Expressions::join(Op op, llvm::ArrayRef<ExprId> operands) {
  const ExprId neutral = op == Op::all ? ExprId::yes : ExprId::no;
  Expr joined{op, FieldType::boolean};
  llvm::SmallSet<std::uint32_t, 8> seen;
  for (const ExprId& operand : operands) {
    const Expr& inner = (*this)[operand];
    if (inner.op == Op::literal && operand != neutral) return operand;
    for (const ExprId each : inner.op == op ? inner.operands : llvm::ArrayRef(operand)) {
      if (each != neutral && seen.insert(index(each)).second) joined.operands.push_back(each);
    }
  }
  if (joined.operands.empty()) return neutral;
  return joined.operands.size() == 1 ? joined.operands.front() : intern(std::move(joined));
}

/// The result of an operation that needs no node of its own kind. Division of an int by -1 is
/// rewritten here, since it can trap at run time.
std::optional<ExprId> Expressions::simplified(Op op, llvm::ArrayRef<ExprId> operands) {
  if (op == Op::all || op == Op::any) return join(op, operands);
  if (op == Op::negation) return negation(operands.front());
  if (op == Op::divide && operands.back() == literal(std::int64_t{-1}))
    return make(Op::multiply, {operands.back(), operands.front()});
  if (op == Op::remainder && operands.back() == literal(std::int64_t{-1}))
    return literal(std::int64_t{0});
  if (is_comparison(op) && operands.front() == operands.back())
    return literal(op == Op::equal || op == Op::at_least || op == Op::at_most);
  return std::nullopt;
}

ExprId Expressions::make(Op op, llvm::ArrayRef<ExprId> operands) {
  if (const std::optional<ExprId> shorter = simplified(op, operands)) return *shorter;
  const FieldType given = (*this)[operands.front()].type;
  FieldType type = op <= Op::remainder ? given : FieldType::boolean;
  if (op == Op::to_float) type = FieldType::floating;
  const ExprId made = intern({op, type, 0, {operands.begin(), operands.end()}});

  // Fold constants, except for float arithmetic. The solver treats floats as exact, so that 0.1 +
  // 0.2 is 0.3, and folding would round.
  const auto is_literal = [&](ExprId operand) { return (*this)[operand].op == Op::literal; };
  if (!llvm::all_of(operands, is_literal) || (op <= Op::remainder && type == FieldType::floating))
    return made;
  Evaluator evaluator(*this, {});
  const gt::Value value = evaluator.value(made);
  return evaluator.overflowed() ? made : literal(to_literal(value, type));
}

llvm::SmallVector<ExprId> Expressions::conjuncts(ExprId condition) const {
  if (condition == ExprId::yes) return {};
  const Expr& whole = (*this)[condition];
  if (whole.op != Op::all) return {condition};
  return {whole.operands.begin(), whole.operands.end()};
}

void Expressions::add_leaves(ExprId id, std::set<ExprId>& leaves) const {
  const Expr& expression = (*this)[id];
  if (expression.operands.empty() && expression.op != Op::literal) leaves.insert(id);
  for (const ExprId operand : expression.operands) add_leaves(operand, leaves);
}

std::set<ExprId> Expressions::leaves(ExprId id) const {
  std::set<ExprId> found;
  add_leaves(id, found);
  return found;
}

std::set<ExprId> Expressions::leaves(ActionId id) const {
  const Action& action = (*this)[id];
  std::set<ExprId> found = leaves(action.guard);
  add_leaves(action.where, found);
  for (const Assignment& assignment : action.assignments) add_leaves(assignment.value, found);
  return found;
}

bool Expressions::has_leaf(ExprId id, llvm::function_ref<bool(const Expr&)> is_wanted) const {
  const Expr& expression = (*this)[id];
  if (expression.operands.empty()) return expression.op != Op::literal && is_wanted(expression);
  return llvm::any_of(expression.operands,
                      [&](ExprId operand) { return has_leaf(operand, is_wanted); });
}

ExprId Expressions::substitute(ExprId id, llvm::function_ref<ExprId(ExprId)> replacement) {
  const Expr& expression = (*this)[id];
  if (expression.op == Op::literal) return id;
  if (expression.operands.empty()) return replacement(id);
  llvm::SmallVector<ExprId, 2> operands = expression.operands;
  for (ExprId& operand : operands) operand = substitute(operand, replacement);
  return operands == expression.operands ? id : make(expression.op, operands);
}

ExprId Expressions::after(const Assignments& assignments, ExprId id) {
  if (assignments.empty()) return id;
  return substitute(id, [&](ExprId leaf) {
    const auto variable = id_at<VariableId>((*this)[leaf].number);
    const auto found = std::ranges::lower_bound(assignments, variable, {}, &Assignment::variable);
    const bool is_assigned = (*this)[leaf].op == Op::variable && found != assignments.end() &&
                             found->variable == variable;
    return is_assigned ? found->value : leaf;
  });
}

ActionId Expressions::action(ExprId condition, Assignments assignments) {
  std::array<llvm::SmallVector<ExprId>, 2> halves;
  for (const ExprId conjunct : conjuncts(condition))
    halves.at((*this)[conjunct].reads_event ? 1 : 0).push_back(conjunct);
  std::erase_if(assignments, [&](const Assignment& each) {
    const Expr& value = (*this)[each.value];
    return value.op == Op::variable && value.number == index(each.variable);
  });
  std::ranges::sort(assignments);
  Action made{all(halves[0]), all(halves[1]), std::move(assignments)};
  const auto [entry, is_new] = action_ids_.try_emplace(made, id_at<ActionId>(actions_.size()));
  if (is_new) actions_.push_back(std::move(made));
  return entry->second;
}

ActionId Expressions::then(ActionId first, ActionId second) {
  if (first == ActionId::none) return second;
  if (second == ActionId::none) return first;
  const std::uint64_t key = (std::uint64_t{index(first)} << 32U) | index(second);
  if (const auto known = compositions_.find(key); known != compositions_.end())
    return known->second;

  const Assignments& before = (*this)[first].assignments;
  const Assignments& later = (*this)[second].assignments;
  Assignments both = later;
  for (Assignment& each : both) each.value = after(before, each.value);
  for (const Assignment& each : before) {
    if (!std::ranges::binary_search(later, each.variable, {}, &Assignment::variable))
      both.push_back(each);
  }
  const ExprId conditions = all({condition(first), after(before, condition(second))});
  return compositions_[key] = action(conditions, std::move(both));
}

}  // namespace gtc

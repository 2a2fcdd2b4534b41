#include "compiler/model/expressions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>

#include <algorithm>
#include <cassert>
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

/// The type of what `make` gives. `last` is that of the last operand.
FieldType result_type(Op op, FieldType last) {
  if (op == Op::to_float) return FieldType::floating;
  if (op == Op::size) return FieldType::integer;
  return op <= Op::remainder || op == Op::choose || op == Op::mask ? last : FieldType::boolean;
}

EventPart part_of_clock(Op op) {
  if (op == Op::now) return {EventPart::Kind::clock, "now", FieldType::floating};
  if (op == Op::ticks) return {EventPart::Kind::clock, "ticks", FieldType::integer};
  return {EventPart::Kind::clock, op == Op::position ? "position" : "duration", FieldType::integer};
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
  llvm::SmallVector<Word> shape{
      static_cast<Word>(expression.op) | (static_cast<Word>(expression.type) << 8U),
      expression.number | (Word{expression.column} << 32U)};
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
                 type_of_literal(value),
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

ExprId Expressions::clock(Op op) {
  const Expr& read = (*this)[part(part_of_clock(op))];
  return intern({.op = op, .type = read.type, .number = read.number, .reads_event = true});
}

std::optional<PartId> Expressions::clock_part(Op op) const {
  const auto found = part_numbers_.find(part_of_clock(op));
  if (found == part_numbers_.end()) return std::nullopt;
  return id_at<PartId>(found->second);
}

ExprId Expressions::lookup(const std::vector<std::int64_t>& table, ExprId position) {
  if (const auto* known = std::get_if<std::int64_t>(&(*this)[position].literal))
    return literal(table.at(static_cast<std::size_t>(*known)));
  if (llvm::all_equal(table)) return literal(table.front());
  const auto [entry, is_new] =
      table_numbers_.try_emplace(table, static_cast<std::uint32_t>(tables_.size()));
  if (is_new) tables_.push_back(table);
  return intern({Op::lookup, FieldType::integer, entry->second, {position}});
}

CollectionId Expressions::add(Collection collection) {
  const auto id = id_at<CollectionId>(collections_.size());
  if (collection.part) collection_parts_[id] = part((*this)[*collection.part]);
  collections_.push_back(std::move(collection));
  return id;
}

ExprId Expressions::collection(CollectionId id) {
  return intern({.op = Op::collection,
                 .type = FieldType::boolean,
                 .number = index(id),
                 .reads_event = (*this)[id].part.has_value()});
}

ExprId Expressions::element(BinderId binder, std::uint32_t column, FieldType type) {
  return intern({.op = Op::element, .type = type, .number = index(binder), .column = column});
}

ExprId Expressions::column(Op op, std::uint32_t column, llvm::ArrayRef<ExprId> operands) {
  return intern({.op = op,
                 .type = collection_of(operands.front()).columns[column],
                 .operands = {operands.begin(), operands.end()},
                 .column = column});
}

ExprId Expressions::quantified(Op op, BinderId binder, ExprId collection, ExprId condition) {
  const FieldType type = op == Op::count ? FieldType::integer : FieldType::boolean;
  if (condition == ExprId::no) return literal(zero_of(type));
  return intern({op, type, index(binder), {collection, condition}});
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
  if (op == Op::choose && (operands[0] == ExprId::yes || operands[1] == operands[2]))
    return operands[1];
  if (op == Op::choose && operands[0] == ExprId::no) return operands[2];
  if ((op == Op::is_next || op == Op::is_unlocked) && operands[0] == ExprId::yes)
    return ExprId::yes;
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
  const FieldType type = result_type(op, (*this)[operands.back()].type);
  const ExprId made = intern({op, type, 0, {operands.begin(), operands.end()}});

  // Fold constants, except for float arithmetic. The solver treats floats as exact, so that 0.1 +
  // 0.2 is 0.3, and folding would round.
  const auto is_literal = [&](ExprId operand) { return (*this)[operand].op == Op::literal; };
  if (!llvm::all_of(operands, is_literal) || op >= Op::is_next ||
      (op <= Op::remainder && type == FieldType::floating))
    return made;
  Evaluator evaluator(*this, {});
  const gt::Value value = evaluator.value(made);
  return evaluator.overflowed() ? made : literal(to_literal(value, type));
}

ExprId Expressions::remake(const Expr& model, llvm::ArrayRef<ExprId> operands) {
  if (model.op == Op::lookup) return lookup(table_of(model), operands.front());
  if (model.op == Op::entry || model.op == Op::first || model.op == Op::last)
    return column(model.op, model.column, operands);
  if (model.op == Op::exists || model.op == Op::count)
    return quantified(model.op, id_at<BinderId>(model.number), operands[0], operands[1]);
  return make(model.op, operands);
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
  if (expression.op == Op::collection && expression.reads_event)
    leaves.insert(collection_parts_.at(collection_id(id)));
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
  for (const Update& update : action.updates) {
    add_leaves(update.collection, found);
    add_leaves(update.condition, found);
    for (const ExprId value : update.values) add_leaves(value, found);
  }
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
  return operands == expression.operands ? id : remake(expression, operands);
}

Updates Expressions::substitute(Updates updates, llvm::function_ref<ExprId(ExprId)> replacement) {
  for (Update& update : updates) {
    update.collection = replacement(update.collection);
    update.condition = substitute(update.condition, replacement);
    for (ExprId& value : update.values) value = substitute(value, replacement);
  }
  return updates;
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

ActionId Expressions::action(ExprId condition, Assignments assignments, Updates updates) {
  std::array<llvm::SmallVector<ExprId>, 2> halves;
  for (const ExprId conjunct : conjuncts(condition))
    halves.at((*this)[conjunct].reads_event ? 1 : 0).push_back(conjunct);
  std::erase_if(assignments, [&](const Assignment& each) {
    const Expr& value = (*this)[each.value];
    return value.op == Op::variable && value.number == index(each.variable);
  });
  std::ranges::sort(assignments);
  Action made{all(halves[0]), all(halves[1]), std::move(assignments), std::move(updates)};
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

  assert((*this)[first].updates.empty() && "nothing follows a message within one step");
  const Assignments& before = (*this)[first].assignments;
  const Assignments& later = (*this)[second].assignments;
  Assignments both = later;
  for (Assignment& each : both) each.value = after(before, each.value);
  for (const Assignment& each : before) {
    if (!std::ranges::binary_search(later, each.variable, {}, &Assignment::variable))
      both.push_back(each);
  }
  const ExprId conditions = all({condition(first), after(before, condition(second))});
  Updates updates =
      substitute((*this)[second].updates, [&](ExprId leaf) { return after(before, leaf); });
  return compositions_[key] = action(conditions, std::move(both), std::move(updates));
}

}  // namespace gtc

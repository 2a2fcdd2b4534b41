#include "backends/cpp/data/expression_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <cassert>
#include <utility>

#include "backends/cpp/literals.h"
#include "compiler/model/actions/time_comparison.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// Null for an operation that is written in another way.
const char* operator_of(Op op) {
  static const std::map<Op, const char*> operators{
      {Op::add, " + "},       {Op::subtract, " - "}, {Op::multiply, " * "}, {Op::divide, " / "},
      {Op::remainder, " % "}, {Op::equal, " == "},   {Op::unequal, " != "}, {Op::less, " < "},
      {Op::at_least, " >= "}, {Op::greater, " > "},  {Op::at_most, " <= "}, {Op::all, " && "},
      {Op::any, " || "},      {Op::mask, " & "}};
  const auto found = operators.find(op);
  return found == operators.end() ? nullptr : found->second;
}

/// The function of gt::detail::CheckedArithmetic for an operation on ints, if it can overflow.
const char* checked_function(Op op) {
  if (op == Op::add) return "add";
  if (op == Op::subtract) return "subtract";
  return op == Op::multiply ? "multiply" : nullptr;
}

/// Whether the operation only marks its first operand.
bool is_marker(Op op) { return op == Op::is_next || op == Op::is_unlocked; }

}  // namespace

std::string ExpressionCode::operand(ExprId id) {
  const Expr& part = expressions_[id];
  if (is_marker(part.op)) return operand(part.operands.front());
  const bool is_infix = operator_of(part.op) != nullptr && part.type != FieldType::floating &&
                        checked_function(part.op) == nullptr;
  const bool needs_parentheses = is_infix || part.op == Op::negation || part.op == Op::choose ||
                                 part.op == Op::starts_with || part.op == Op::contains;
  return needs_parentheses ? concat("(", expression(id), ")") : expression(id);
}

std::string ExpressionCode::expression(ExprId id) {
  const Expr& whole = expressions_[id];
  if (whole.operands.empty()) return leaf(id);
  if (operator_of(whole.op) != nullptr) return arithmetic(whole);
  const ExprId first = whole.operands.front();
  if (expressions_[first].op == Op::collection) return query(whole);
  if (is_marker(whole.op)) return expression(first);
  if (whole.op == Op::to_float) return concat("static_cast<double>(", expression(first), ")");
  if (whole.op == Op::lookup) {
    tables_[whole.number] = &expressions_.table_of(whole);
    return concat("entry_of(constants_", whole.number, ", ", expression(first), ")");
  }
  const std::vector<std::string> operands =
      texts_of(whole.operands, [&](ExprId each) { return operand(each); });
  if (whole.op == Op::choose) return concat(operands[0], " ? ", operands[1], " : ", operands[2]);
  if (whole.op == Op::starts_with) {
    const auto& prefix = std::get<std::string>(expressions_[whole.operands.back()].literal);
    return concat(operands[0], ".substr(0, ", prefix.size(), ") == ", operands[1]);
  }
  assert(whole.op == Op::negation && "the other operations are only for the solver");
  return "!" + operands[0];
}

std::string ExpressionCode::leaf(ExprId id) {
  const Expr& read = expressions_[id];
  if (read.op == Op::literal) return value_expression(read.literal);
  if (read.op == Op::variable) {
    return concat("v.", code_.variable(id_at<VariableId>(read.number)),
                  read.type == FieldType::string && code_.is_table() ? ".view()" : "");
  }
  if (read.op == Op::element) {
    std::size_t depth = bound_.size();
    while (index(bound_.at(--depth).binder) != read.number) continue;
    bound_[depth].is_read = true;
    return cell(bound_[depth].collection, concat("item_", depth), read);
  }
  const std::string member = "event." + code_.member(id);
  return read.type == FieldType::floating ? concat("checked.finite(", member, ")") : member;
}

std::string ExpressionCode::arithmetic(const Expr& whole) {
  const bool is_float = whole.type == FieldType::floating;
  const char* checked = is_float ? nullptr : checked_function(whole.op);
  const std::vector<std::string> operands = texts_of(whole.operands, [&](ExprId each) {
    const bool joins = whole.op == Op::all || whole.op == Op::any;
    return checked != nullptr || (joins && is_comparison(expressions_[each].op)) ? expression(each)
                                                                                 : operand(each);
  });
  if (checked != nullptr) return concat("checked.", checked, "(", llvm::join(operands, ", "), ")");
  if (is_comparison(whole.op) && compared_now(expressions_, whole) != nullptr) {
    return concat("gt::v2::detail::time_difference(", llvm::join(operands, ", "), ", event.now)",
                  operator_of(whole.op), "0");
  }
  const std::string joined = llvm::join(operands, operator_of(whole.op));
  return is_float ? concat("checked.finite(", joined, ")") : joined;
}

/// An operation whose first operand is a collection.
std::string ExpressionCode::query(const Expr& whole) {
  const ExprId collection = whole.operands.front();
  const llvm::ArrayRef<ExprId> rest = llvm::ArrayRef(whole.operands).drop_front();
  const bool is_of_event = expressions_[collection].reads_event;
  switch (whole.op) {
    case Op::size:
      return concat("std::int64_t{", rows(collection), ".size()}");
    case Op::contains:
      return is_of_event ? concat(rows(collection), ".contains(", cells(rest), ")")
                         : row_with(collection, rest) + " != 0";
    case Op::entry:
      return cell(collection, row_with(collection, rest), whole);
    case Op::first:
    case Op::last:
      return cell(collection, rows(collection) + (whole.op == Op::first ? ".first()" : ".last()"),
                  whole);
    case Op::same:  // only the items of an event can be compared with either kind
      return is_of_event ? concat(rows(collection), ".equals(", rows(rest[0]), ")")
                         : concat(rows(rest[0]), ".equals(", rows(collection), ")");
    default:
      break;
  }
  const auto binder = id_at<BinderId>(whole.number);
  const std::string visited = search(binder, collection, rest[0]);
  return concat(visited, whole.op == Op::exists ? ".exists(" : ".count(",
                predicate(binder, collection, rest[0]), ")");
}

std::string ExpressionCode::cell(ExprId collection, const std::string& row,
                                 const Expr& read) const {
  constexpr std::array getters{"boolean", "integer", "floating", "string"};
  const std::string value = concat(rows(collection), "[", row, "][", read.column, "].",
                                   getters.at(static_cast<std::size_t>(read.type)), "()");
  const bool is_unchecked =
      read.type == FieldType::floating && expressions_[collection].reads_event;
  return is_unchecked ? concat("checked.finite(", value, ")") : value;
}

std::string ExpressionCode::cells(llvm::ArrayRef<ExprId> values) {
  return concat("cells(",
                llvm::join(texts_of(values, [&](ExprId each) { return expression(each); }), ", "),
                ")");
}

std::string ExpressionCode::rows(ExprId collection) const {
  const Collection& named = expressions_.collection_of(collection);
  if (!named.part) return code_.collections().rows(expressions_.collection_id(collection), "v.");
  return concat("EventItems<RowShape::", shape_kind(named.kind), ", '",
                letter_of(named.columns.front()), "'>(event.", code_.member(*named.part), ")");
}

std::string ExpressionCode::row_with(ExprId collection, llvm::ArrayRef<ExprId> key) {
  std::string found = concat(rows(collection), ".find(", cells(key), ")");
  if (!llvm::all_of(key, [&](ExprId id) { return is_simple_key(expressions_[id]); })) return found;
  const auto [entry, is_new] =
      found_rows_.try_emplace({collection, key.vec()}, concat("row_", found_rows_.size()));
  if (is_new) definitions_ += concat("  const Row ", entry->second, " = ", found, ";\n");
  return entry->second;
}

std::string ExpressionCode::take_definitions() { return std::exchange(definitions_, ""); }

std::string ExpressionCode::search(BinderId binder, ExprId collection, ExprId condition) {
  const auto* indexed = plan_.search(binder, collection, condition);
  if (indexed == nullptr) return concat("among(checked, ", rows(collection), ")");
  std::vector<ExprId> values(indexed->fixed.back().first + 1, ExprId::no);
  for (const auto& [column, value] : indexed->fixed) values[column] = value;
  return concat("among(checked, ", rows(collection), ", ", indexed->index, ", [&] { return ",
                cells(values), "; })");
}

std::string ExpressionCode::lambda(BinderId binder, ExprId collection,
                                   llvm::function_ref<std::string()> body) {
  bound_.push_back({binder, collection});
  const std::string inner = body();
  const std::string parameter = bound_.back().is_read ? concat(" item_", bound_.size() - 1) : "";
  bound_.pop_back();
  return concat("[&](Row", parameter, ") {", inner, "}");
}

std::string ExpressionCode::predicate(BinderId binder, ExprId collection, ExprId condition) {
  return lambda(binder, collection,
                [&] { return concat(" return ", expression(condition), "; "); });
}

}  // namespace gtc::cpp

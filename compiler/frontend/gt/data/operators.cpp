#include "compiler/frontend/gt/data/operators.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

const char* comparison_help(const Operand& left, const Operand& right) {
  if (left.is_scalar() && right.is_scalar()) return "both sides must be numbers, strings or bools";
  if (left.kind == Operand::Kind::values && right.kind == Operand::Kind::values)
    return "tuples are compared part by part, so both need the same parts";
  if (left.kind == Operand::Kind::untyped_key || right.kind == Operand::Kind::untyped_key)
    return "a key without a type is an int or a string";
  return "a collection is compared with `{}`, or with one of the same kind and type; to look for "
         "an "
         "element, write `x in c`";
}

}  // namespace

std::nullopt_t Operators::fail(std::string message, Span span, std::string help) {
  context_.report(Code::invalid, std::move(message), span, std::move(help));
  return std::nullopt;
}

std::nullopt_t Operators::fail(std::string message, const Operand& culprit, Span span,
                               std::string help) {
  if (culprit.kind != Operand::Kind::untyped_key)
    return fail(std::move(message), span, std::move(help));
  const std::string& name = protocol_.keys[culprit.key].name;
  return fail(std::move(message), span,
              concat("a key without a type has only `==` and `!=`; give it one, as in `key ", name,
                     ": int;` or `key ", name, ": string;`"));
}

std::string Operators::describe(const Operand& operand) const {
  if (operand.kind == Operand::Kind::empty) return "`{}`";
  if (operand.kind == Operand::Kind::untyped_key)
    return "the key " + ticked(protocol_.keys[operand.key].name);
  const std::string text = ticked(tuple_text(protocol_, operand.columns));
  if (operand.kind == Operand::Kind::collection)
    return concat("the ", type_text(expressions_.collection_of(operand.columns.front())), " ",
                  text);
  llvm::SmallVector<FieldType> types;
  for (const ExprId column : operand.columns) types.push_back(expressions_[column].type);
  return concat("the ", type_text(types), " ", text);
}

ExprId Operators::as(FieldType type, ExprId value) {
  const bool widens = type == FieldType::floating && expressions_[value].type == FieldType::integer;
  return widens ? expressions_.make(Op::to_float, {value}) : value;
}

bool Operators::unify(ExprId& left, ExprId& right) {
  left = as(expressions_[right].type, left);
  right = as(expressions_[left].type, right);
  return expressions_[left].type == expressions_[right].type;
}

std::optional<Columns> Operators::row(const Operand& operand, llvm::ArrayRef<FieldType> types,
                                      std::string_view place, Span span) {
  Columns made = operand.columns;
  bool fits = operand.kind == Operand::Kind::values && made.size() == types.size();
  for (std::size_t i = 0; fits && i < types.size(); ++i) {
    made[i] = as(types[i], made[i]);
    fits = expressions_[made[i]].type == types[i];
  }
  if (fits) return made;
  const std::string wanted =
      types.size() == 1 ? with_article(types.front()) : "a " + type_text(types);
  return fail(concat(place, " is ", wanted, ", and cannot hold ", describe(operand)), operand, span,
              concat("give it ", wanted,
                     operand.is_scalar() && types.size() == 1
                         ? ", or declare it as " + with_article(expressions_[made.front()].type)
                         : ", or change its declaration"));
}

std::optional<ExprId> Operators::collection(const Operand& operand, std::string_view user,
                                            Span span) {
  if (operand.kind == Operand::Kind::collection) return operand.columns.front();
  return fail(
      concat(user, " takes a collection, not ", describe(operand)), span,
      "declare one, as in `var c: set<int>;`, or list a field as one, as in `m(c: list<int>)`");
}

std::optional<ExprId> Operators::list(const Operand& operand, std::string_view user, Span span) {
  if (operand.kind == Operand::Kind::collection &&
      expressions_.collection_of(operand.columns.front()).kind == Collection::Kind::list)
    return operand.columns.front();
  return fail(concat(user, " takes a list, not ", describe(operand)), span,
              "only a list keeps its elements in order; declare one, as in `var l: list<int>;`");
}

std::optional<ExprId> Operators::minus(const Operand& operand, Span span) {
  if (!operand.is_scalar() || !is_numeric(expressions_[operand.columns.front()].type))
    return fail(concat("`-` takes a number, not ", describe(operand)), operand, span,
                "to deny a condition, write `not`");
  const ExprId value = operand.columns.front();
  return linear(Op::multiply, as(expressions_[value].type, expressions_.literal(std::int64_t{-1})),
                value, span);
}

std::optional<ExprId> Operators::binary(const tree::Name& operation, const Operand& left,
                                        const Operand& right, Span span) {
  const Op op = infix_op(operation.text);
  const auto refusal = [&] {
    return concat(ticked(operation.text), " cannot take ", describe(left), " and ",
                  describe(right));
  };
  const bool is_equation = op == Op::equal || op == Op::unequal;
  if (!left.is_scalar() || !right.is_scalar()) {
    if (!is_equation) {
      return fail(refusal(), left.kind == Operand::Kind::untyped_key ? left : right, span,
                  "it takes two numbers; tuples and collections have only `==` and `!=`, and a "
                  "collection is changed with `+=` and `-=` after `do`");
    }
    const std::optional<ExprId> equal = equation(left, right);
    if (!equal) return fail(refusal(), span, comparison_help(left, right));
    return op == Op::equal ? *equal : expressions_.negation(*equal);
  }

  ExprId first = left.columns.front();
  ExprId second = right.columns.front();
  const bool is_alike = unify(first, second);
  const FieldType type = expressions_[first].type;
  if (op == Op::mask && (!is_alike || type != FieldType::integer))
    return fail(refusal(), span, "it masks the bits of an int; conditions are joined by `and`");
  if (!is_alike || (!is_equation && !is_numeric(type))) {
    return fail(refusal(), span,
                is_equation ? comparison_help(left, right)
                            : "it takes two numbers; strings and bools have only `==` and `!=`");
  }
  if (op == Op::remainder && type == FieldType::floating)
    return fail("`%` takes two ints, and no float", span, "declare them as `int`");
  if (op == Op::mask) return mask(first, second, span);
  return is_comparison(op) ? expressions_.make(op, {first, second})
                           : linear(op, first, second, span);
}

/// The condition that two operands are equal, or nothing if they cannot be compared.
std::optional<ExprId> Operators::equation(const Operand& left, const Operand& right) {
  using Kind = Operand::Kind;
  if (left.kind == Kind::collection) return collection_equation(left.columns.front(), right);
  if (right.kind == Kind::collection) return collection_equation(right.columns.front(), left);
  if (left.kind == Kind::untyped_key && right.is_scalar()) return key_equation(left, right);
  if (right.kind == Kind::untyped_key && left.is_scalar()) return key_equation(right, left);
  if (left.kind != right.kind || left.columns.size() != right.columns.size()) return std::nullopt;
  llvm::SmallVector<ExprId> equations;
  for (std::size_t i = 0; i < left.columns.size(); ++i) {
    ExprId first = left.columns[i];
    ExprId second = right.columns[i];
    if (!unify(first, second)) return std::nullopt;
    equations.push_back(expressions_.make(Op::equal, {first, second}));
  }
  return expressions_.all(equations);
}

std::optional<ExprId> Operators::key_equation(const Operand& key, const Operand& other) {
  const ExprId value = other.columns.front();
  const ExprId is_integer = key.columns[0];
  if (expressions_[value].type == FieldType::integer)
    return expressions_.all({is_integer, expressions_.make(Op::equal, {key.columns[1], value})});
  if (expressions_[value].type != FieldType::string) return std::nullopt;
  return expressions_.all(
      {expressions_.negation(is_integer), expressions_.make(Op::equal, {key.columns[2], value})});
}

std::optional<ExprId> Operators::collection_equation(ExprId left, const Operand& right) {
  if (right.kind == Operand::Kind::empty)
    return expressions_.make(
        Op::equal, {expressions_.make(Op::size, {left}), expressions_.literal(std::int64_t{0})});
  if (right.kind != Operand::Kind::collection) return std::nullopt;
  const ExprId other = right.columns.front();
  if (type_text(expressions_.collection_of(left)) != type_text(expressions_.collection_of(other)))
    return std::nullopt;
  return left == other ? ExprId::yes : expressions_.make(Op::same, {left, other});
}

std::optional<ExprId> Operators::mask(ExprId left, ExprId right, Span span) {
  if (expressions_[right].op != Op::literal) std::swap(left, right);
  if (expressions_[right].op == Op::literal) return expressions_.make(Op::mask, {left, right});
  return fail("this mask is not a constant", span,
              "one side of `&` must be a number or a constant, so that the checks can decide it");
}

/// Makes an arithmetic operation, or reports an error unless it is linear. The solver can decide
/// only linear arithmetic.
std::optional<ExprId> Operators::linear(Op op, ExprId left, ExprId right, Span span) {
  const auto is_constant = [&](ExprId id) { return expressions_.leaves(id).empty(); };
  const bool divides = op == Op::divide || op == Op::remainder;
  if (op == Op::multiply ? !is_constant(left) && !is_constant(right)
                         : divides && !is_constant(right)) {
    return fail(concat("this is not linear: it ", divides ? "divides by " : "multiplies ",
                       divides ? "" : ticked(to_text(protocol_, left)) + " by ",
                       ticked(to_text(protocol_, right))),
                span,
                concat(divides ? "the divisor" : "one factor",
                       " must be a number or a constant, so that the checks can decide it"));
  }
  Evaluator evaluator(expressions_, {});
  if (divides && evaluator.value(right) == gt::Value(0))
    return fail("this divides by zero", span, "change the divisor");
  const ExprId made = expressions_.make(op, {left, right});
  if (is_constant(made)) evaluator.value(made);
  if (evaluator.overflowed())
    return fail("this is out of range", span, "ints and floats have 64 bits");
  return made;
}

}  // namespace gtc::gt_frontend

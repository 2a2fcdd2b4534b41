#include "compiler/frontend/gt/data/formulas.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

/// Op::all or Op::any, if the formula is an `and`, an `or`, or a quantifier over a range.
std::optional<Op> junction_op(const tree::Formula& formula) {
  if (const auto* ranged = std::get_if<tree::Formula::Quantified>(&formula.form))
    return ranged->is_all ? Op::all : Op::any;
  const auto* chain = std::get_if<tree::Formula::Chain>(&formula.form);
  if (chain == nullptr || chain->operands.size() == 1) return std::nullopt;
  const Op op = infix_op(chain->operators.front().text);
  return op == Op::all || op == Op::any ? std::optional(op) : std::nullopt;
}

std::optional<Operand> scalar_operand(std::optional<ExprId> value) {
  return value ? std::optional(Operand::of(*value)) : std::nullopt;
}

}  // namespace

std::optional<ExprId> FormulaReader::condition(const tree::Formula& formula) {
  return with_place(context_.here(formula.span), [&]() -> std::optional<ExprId> {
    if (const std::optional<Op> op = junction_op(formula)) {
      context_.spend_on("", formula.span);
      return junction(formula, *op, /*must_hold=*/true);
    }
    Definedness::Region region(definedness_);
    const std::optional<ExprId> made = truth(formula);
    if (!made) return made;
    return expressions_.all({region.take(), *made});
  });
}

std::optional<Partial> FormulaReader::value(const tree::Formula& formula, std::string_view name,
                                            FieldType type) {
  Definedness::Region region(definedness_);
  const std::optional<Columns> made = row(formula, type, name);
  if (!made) return std::nullopt;
  return Partial{made->front(), region.take()};
}

std::optional<ExprId> FormulaReader::duration(const tree::Formula& formula, const Message& start,
                                              bool is_shared) {
  Definedness::Region region(definedness_);
  names_.event = {&start, /*is_duration=*/true, is_shared};
  const std::optional<Operand> made = read(formula);
  names_.event = {};
  if (!made) return std::nullopt;
  if (!made->is_scalar() || expressions_[made->columns.front()].type != FieldType::floating) {
    return operators_.fail(concat("a duration goes here, but this is ", operators_.describe(*made)),
                           *made, formula.span, "multiply a number by its unit, as in `days * 1d`");
  }
  if (const ExprId test = region.take(); test != ExprId::yes) {
    return operators_.fail(
        concat("this duration has no value unless ", ticked(to_text(protocol_, test))),
        formula.span,
        "give a default with `get(m, k, otherwise)`, or keep the value in a variable in the "
        "message's `do`");
  }
  const auto* literal = std::get_if<Literal>(&formula.form);
  const ExprId seconds = made->columns.front();
  if (literal != nullptr) {
    return operators_.fail(
        concat("a duration goes here, but this is the number ", context_.text(formula.span)),
        formula.span, "give it a unit: `ms`, `s`, `min`, `h` or `d`, as in `1.5s`");
  }
  if (expressions_.leaves(seconds).empty() &&
      Evaluator(expressions_, {}).value(seconds).floating() <= 0)
    return operators_.fail("a timer cannot run for no time", formula.span,
                           "a duration is at least a microsecond");
  return seconds;
}

std::optional<ExprId> FormulaReader::truth(const tree::Formula& formula) {
  const std::optional<Operand> made = read(formula);
  if (!made) return std::nullopt;
  const std::string message = "a condition goes here, but this is ";
  if (!made->is_scalar()) {
    return operators_.fail(message + operators_.describe(*made), *made, formula.span,
                           "write, say, `x in c`, `size(c) > 0` or `(a, b) == (1, 2)`");
  }
  const ExprId own = made->columns.front();
  if (expressions_[own].type == FieldType::boolean) return own;
  const bool is_text = expressions_[own].type == FieldType::string;
  return operators_.fail(
      message + operators_.describe(*made), formula.span,
      concat("compare it with something, as in ",
             ticked(concat(to_text(protocol_, own), is_text ? " != \"\"" : " != 0"))));
}

std::optional<Columns> FormulaReader::row(const tree::Formula& formula,
                                          llvm::ArrayRef<FieldType> types, std::string_view place) {
  const std::optional<Operand> made = read(formula);
  return made ? operators_.row(*made, types, place, formula.span) : std::nullopt;
}

std::optional<Operand> FormulaReader::read(const tree::Formula& formula) {
  context_.spend_on("", formula.span);
  const auto& form = formula.form;
  if (const auto* literal = std::get_if<Literal>(&form))
    return Operand::of(expressions_.literal(*literal));
  if (const auto* number = std::get_if<tree::Operation>(&form)) {
    if (number->kind == tree::Operation::Kind::faulty) return std::nullopt;
    return Operand::of(expressions_.literal(to_literal(number->number)));
  }
  if (const auto* word = std::get_if<tree::Word>(&form)) {
    const std::optional<std::string> text = numbers_.text(*word);
    return text ? std::optional(Operand::of(expressions_.literal(*text))) : std::nullopt;
  }
  if (const auto* quoted = std::get_if<tree::Formula::Quoted>(&form))
    return names_.quoted(quoted->field);
  if (std::holds_alternative<tree::Formula::Empty>(form)) return Operand{Operand::Kind::empty};
  return with_place(context_.here(formula.span), [&] { return compound(formula); });
}

std::optional<Operand> FormulaReader::compound(const tree::Formula& formula) {
  using Formula = tree::Formula;
  const auto& form = formula.form;
  if (const auto* reference = std::get_if<Formula::Reference>(&form))
    return is_entry(*reference) ? looked_up(*reference) : names_.named(reference->member);
  if (const std::optional<Op> op = junction_op(formula))
    return scalar_operand(junction(formula, *op, /*must_hold=*/false));
  if (const auto* visit = std::get_if<Formula::Visit>(&form)) return quantified(*visit);
  if (const auto* test = std::get_if<Formula::Membership>(&form)) return membership(*test);
  if (const auto* called = std::get_if<Formula::Call>(&form)) return call(*called, formula.span);
  if (const auto* parts = std::get_if<Formula::Tuple>(&form)) return tuple(*parts);
  const auto& chain = std::get<Formula::Chain>(form);
  return chain.operands.size() == 1 ? prefixed(chain) : chained(chain);
}

/// If it `must_hold`, the result includes its own tests, and requires nothing. An operand must then
/// hold too if the whole fails with it, and puts its tests where a user would have written them.
std::optional<ExprId> FormulaReader::junction(const tree::Formula& formula, Op op, bool must_hold) {
  llvm::SmallVector<Partial> operands;
  bool is_known = true;
  {
    Definedness::Region region(definedness_);
    const auto add = [&](const tree::Formula& written, bool is_last) {
      const std::optional<ExprId> made =
          must_hold && (op == Op::all || is_last) ? condition(written) : truth(written);
      is_known &= made.has_value();
      operands.push_back({made.value_or(ExprId::yes), region.take()});
      definedness_.assume(operands.back().value, op == Op::all);
    };
    if (const auto* ranged = std::get_if<tree::Formula::Quantified>(&formula.form)) {
      names_.elements.push_back({ranged->range->variable.text, {}, /*is_constant=*/true});
      const bool has_range = numbers_.repeat(*ranged->range, [&] { add(*ranged->body, false); });
      is_known &= has_range;
      names_.elements.pop_back();
    } else {
      const std::vector<tree::Formula>& all = std::get<tree::Formula::Chain>(formula.form).operands;
      for (const tree::Formula& each : all) add(each, &each == &all.back());
    }
  }
  if (!is_known) return std::nullopt;
  return must_hold ? definedness_.holding_junction(op, operands)
                   : definedness_.junction(op, operands);
}

std::optional<Operand> FormulaReader::prefixed(const tree::Formula::Chain& chain) {
  const tree::Formula& written = chain.operands.front();
  if (chain.operators.front().text == "not") {
    const std::optional<ExprId> operand = truth(written);
    return scalar_operand(
        operand && chain.operators.size() % 2 == 1 ? expressions_.negation(*operand) : operand);
  }
  const std::optional<Operand> operand = read(written);
  return operand ? scalar_operand(operators_.minus(*operand, written.span)) : std::nullopt;
}

std::optional<Operand> FormulaReader::chained(const tree::Formula::Chain& chain) {
  std::vector<Operand> operands;
  for (const tree::Formula& each : chain.operands) {
    if (std::optional<Operand> operand = read(each)) operands.push_back(std::move(*operand));
  }
  if (operands.size() < chain.operands.size()) return std::nullopt;

  std::optional<Operand> result = operands.front();
  Span span = chain.operands.front().span;
  for (std::size_t i = 1; result && i < operands.size(); ++i) {
    span.end = chain.operands[i].span.end;
    result = scalar_operand(operators_.binary(chain.operators[i - 1], *result, operands[i], span));
  }
  return result;
}

/// A tuple inside a tuple gives its parts to the outer one.
std::optional<Operand> FormulaReader::tuple(const tree::Formula::Tuple& written) {
  Operand made{Operand::Kind::values};
  bool is_known = true;
  for (const tree::Formula& each : written.parts) {
    std::optional<Operand> part = read(each);
    if (part && part->kind != Operand::Kind::values) {
      part = operators_.fail(concat("a tuple cannot hold ", operators_.describe(*part)), *part,
                             each.span, "its parts are ints, floats, strings and bools");
    }
    is_known &= part.has_value();
    if (part) made.columns.append(part->columns);
  }
  return is_known ? std::optional(made) : std::nullopt;
}

}  // namespace gtc::gt_frontend

#include "compiler/frontend/gt/formulas.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <utility>

#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

bool is_numeric(FieldType type) {
  return type == FieldType::integer || type == FieldType::floating;
}

}  // namespace

std::optional<ExprId> FormulaReader::fail(std::string message, Span span, std::string help) {
  context_.report(Code::invalid, std::move(message), span, std::move(help));
  return std::nullopt;
}

std::string FormulaReader::describe(ExprId value) const {
  return concat("the ", name(expressions_[value].type), " ", ticked(to_text(protocol_, value)));
}

ExprId FormulaReader::as(FieldType type, ExprId value) {
  const bool widens = type == FieldType::floating && expressions_[value].type == FieldType::integer;
  return widens ? expressions_.make(Op::to_float, {value}) : value;
}

std::optional<ExprId> FormulaReader::condition(const tree::Formula& formula) {
  const std::optional<ExprId> made = read(formula);
  if (!made || expressions_[*made].type == FieldType::boolean) return made;
  const bool is_text = expressions_[*made].type == FieldType::string;
  return fail(concat("a condition goes here, but this is ", describe(*made)), formula.span,
              concat("compare it with something, as in ",
                     ticked(concat(to_text(protocol_, *made), is_text ? " != \"\"" : " != 0"))));
}

std::optional<ExprId> FormulaReader::value(const tree::Formula& formula, std::string_view name,
                                           FieldType type) {
  const std::optional<ExprId> made = read(formula);
  if (!made) return made;
  if (const ExprId widened = as(type, *made); expressions_[widened].type == type) return widened;
  return fail(concat(name, " is ", with_article(type), ", and cannot hold ", describe(*made)),
              formula.span,
              concat("give it ", with_article(type), ", or declare it as ",
                     with_article(expressions_[*made].type)));
}

ActionId FormulaReader::action(const tree::Pattern& pattern, const Message& message) {
  message_ = &message;
  const std::optional<ExprId> where = pattern.where ? condition(*pattern.where) : std::nullopt;
  Assignments assignments;
  std::map<VariableId, Span> places;
  for (const auto& [target, written] : pattern.assignments) {
    if (!variables_.is_known(target.name.text) &&
        (field(target.name.text) || numbers_.is_known(target.name.text))) {
      fail(
          concat(ticked(target.name.text), " is a ", field(target.name.text) ? "field" : "constant",
                 ", and only a variable can be assigned"),
          target.span, "declare a variable with `var`, and put that on the left of the `=`");
      continue;
    }
    const std::optional<VariableId> id = variables_.find(target);
    if (!id) continue;
    const Variable& variable = protocol_.variables[*id];
    const Span place = context_.here(target.span);
    if (const auto [first, is_new] = places.try_emplace(*id, place); !is_new) {
      context_.report_duplicate(
          concat("the variable ", ticked(variable.name), " is assigned twice"), first->second,
          place, "a `do` assigns all at once, so keep one of them");
    } else if (const std::optional<ExprId> made = value(written, variable.name, variable.type)) {
      assignments.push_back({*id, *made});
    }
  }
  message_ = nullptr;
  return expressions_.action(where.value_or(ExprId::yes), std::move(assignments));
}

std::optional<ExprId> FormulaReader::read(const tree::Formula& formula) {
  context_.spend_on("", formula.span);
  if (const auto* literal = std::get_if<Literal>(&formula.form))
    return expressions_.literal(*literal);
  if (const auto* member = std::get_if<tree::Member>(&formula.form)) return named(*member);
  if (const auto* word = std::get_if<tree::Word>(&formula.form)) {
    const std::optional<std::string> text = numbers_.text(*word);
    return text ? std::optional(expressions_.literal(*text)) : std::nullopt;
  }
  if (const auto* quoted = std::get_if<tree::Formula::Quoted>(&formula.form)) {
    const std::optional<std::string> text = numbers_.text(quoted->field);
    const std::optional<ExprId> found = text ? field(*text) : std::nullopt;
    if (text && !found) {
      context_.report_undefined("field", *text, quoted->field.span, [&] {
        return concat(
            "only the fields that a message lists can be read, in its `where` and `do`: `m(",
            name_or_string(*text), ": string)`");
      });
    }
    return found;
  }

  try {
    if (const auto* each = std::get_if<tree::Formula::Quantified>(&formula.form))
      return quantified(*each);
    const auto& chain = std::get<tree::Formula::Chain>(formula.form);
    return chain.operands.size() == 1 ? prefixed(chain) : chained(chain);
  } catch (const TooLarge& limit) {
    if (!limit.diagnostic().marks.empty()) throw;
    throw TooLarge(limit.what(), limit.diagnostic().help, {{context_.here(formula.span)}});
  }
}

std::optional<ExprId> FormulaReader::field(std::string_view name) {
  if (message_ == nullptr) return std::nullopt;
  const auto listed = std::ranges::find(message_->fields, name, &FieldPattern::name);
  if (listed == message_->fields.end()) return std::nullopt;
  if (const auto* literal = std::get_if<Literal>(&listed->accepts.front()))
    return expressions_.literal(*literal);
  return expressions_.part(
      {EventPart::Kind::field, listed->name, std::get<FieldType>(listed->accepts.front())});
}

/// Resolves a name. A field hides a `let` or a `var` parameter, which hides a constant. After those
/// come variables, `sender` and `receiver`, and roles.
std::optional<ExprId> FormulaReader::named(const tree::Member& member) {
  const std::string_view name = member.name.text;
  if (member.indices.empty()) {
    if (name == "true" || name == "false") return expressions_.literal(name == "true");
    if (const std::optional<ExprId> found = field(name)) return found;
    if (context_.bound<VariableId>(name) == nullptr && numbers_.is_known(name))
      return constant(member.name);
  }
  if (variables_.is_known(name)) {
    const std::optional<VariableId> id = variables_.find(member);
    return id ? std::optional(protocol_.expression_of(*id)) : std::nullopt;
  }
  if (member.indices.empty() && (name == "sender" || name == "receiver") &&
      (message_ != nullptr || !roles_.is_known(name))) {
    return participant(member.name);
  }
  if (member.indices.size() < 2 && roles_.is_known(name)) return role(member);
  report_unknown(member.name);
  return std::nullopt;
}

std::optional<ExprId> FormulaReader::constant(const tree::Name& name) {
  const std::optional<std::int64_t> number =
      numbers_.integer({name.span, {{tree::Operation::Kind::name, name}}});
  return number ? std::optional(expressions_.literal(*number)) : std::nullopt;
}

std::optional<ExprId> FormulaReader::participant(const tree::Name& name) {
  if (message_ == nullptr) {
    return fail(concat("there is no event here, and so no ", name.text), name.span,
                concat("keep it in a variable, as in `do last = ", name.text, "`"));
  }
  const bool is_sender = name.text == "sender";
  if (!is_sender && message_->to.size() > 1)
    return fail("a multicast has no one receiver", name.span, "name the role that is meant");
  if (is_sender ? message_->from.has_value() : !message_->to.empty())
    return expressions_.literal(
        protocol_.roles[is_sender ? *message_->from : message_->to.front()].name);
  return expressions_.part({is_sender ? EventPart::Kind::sender : EventPart::Kind::receiver,
                            std::string(name.text), FieldType::string});
}

/// In a formula, a role is the string of its name, so that `sender` can be compared with it.
std::optional<ExprId> FormulaReader::role(const tree::Member& member) {
  const std::optional<RoleGroup> group = roles_.find(as_role(member));
  if (!group) return std::nullopt;
  if (!group->is_family) return expressions_.literal(protocol_.roles[group->first].name);
  return fail(concat(roles_.to_text(*group), " is a family, and has no one name"), member.span,
              concat("write, say, `any i in 1..", group->size, " { sender == ", member.name.text,
                     "[i] }`"));
}

void FormulaReader::report_unknown(const tree::Name& name) {
  const auto help = [&] {
    std::vector<std::string> known = variables_.names();
    llvm::append_range(known, numbers_.names());
    std::string otherwise = concat("declare it: ", ticked(concat("var ", name.text, ": int = 0;")));
    if (message_ != nullptr) {
      for (const FieldPattern& each : message_->fields) known.push_back(each.name);
      known.insert(known.end(), {"sender", "receiver"});
      otherwise = concat("list it among the message's fields, as in ",
                         ticked(concat("m(", name.text, ": int)")), ", or ", otherwise);
    }
    return suggest(name.text, known, otherwise);
  };
  context_.report_undefined(message_ != nullptr ? "field or variable" : "variable", name.text,
                            name.span, help);
}

std::optional<ExprId> FormulaReader::quantified(const tree::Formula::Quantified& written) {
  llvm::SmallVector<ExprId> operands;
  bool is_known = true;
  const bool has_range = numbers_.repeat(*written.range, [&] {
    const std::optional<ExprId> operand = condition(*written.body);
    is_known &= operand.has_value();
    operands.push_back(operand.value_or(ExprId::yes));
  });
  if (!is_known || !has_range) return std::nullopt;
  return written.is_all ? expressions_.all(operands) : expressions_.any(operands);
}

std::optional<ExprId> FormulaReader::prefixed(const tree::Formula::Chain& chain) {
  const tree::Formula& written = chain.operands.front();
  if (chain.operators.front().text == "not") {
    const std::optional<ExprId> operand = condition(written);
    return operand && chain.operators.size() % 2 == 1 ? expressions_.negation(*operand) : operand;
  }
  const std::optional<ExprId> operand = read(written);
  if (!operand) return operand;
  const FieldType type = expressions_[*operand].type;
  if (!is_numeric(type))
    return fail(concat("`-` takes a number, not ", describe(*operand)), written.span,
                "to deny a condition, write `not`");
  return linear(Op::multiply, as(type, expressions_.literal(std::int64_t{-1})), *operand,
                written.span);
}

std::optional<ExprId> FormulaReader::chained(const tree::Formula::Chain& chain) {
  const Op first = infix_op(chain.operators.front().text);
  const bool is_logical = first == Op::all || first == Op::any;
  llvm::SmallVector<ExprId> operands;
  for (const tree::Formula& each : chain.operands) {
    if (const std::optional<ExprId> operand = is_logical ? condition(each) : read(each))
      operands.push_back(*operand);
  }
  if (operands.size() < chain.operands.size()) return std::nullopt;
  if (is_logical) return expressions_.make(first, operands);

  std::optional<ExprId> result = operands.front();
  Span span = chain.operands.front().span;
  for (std::size_t i = 1; result && i < operands.size(); ++i) {
    span.end = chain.operands[i].span.end;
    result = apply(chain.operators[i - 1], *result, operands[i], span);
  }
  return result;
}

std::optional<ExprId> FormulaReader::apply(const tree::Name& operation, ExprId left, ExprId right,
                                           Span span) {
  const Op op = infix_op(operation.text);
  left = as(expressions_[right].type, left);
  right = as(expressions_[left].type, right);
  const FieldType type = expressions_[left].type;
  const bool is_equation = op == Op::equal || op == Op::unequal;
  if (type != expressions_[right].type || (!is_equation && !is_numeric(type))) {
    return fail(
        concat(ticked(operation.text), " cannot take ", describe(left), " and ", describe(right)),
        span,
        is_equation ? "both sides must be numbers, strings or bools"
                    : "it takes two numbers; strings and bools have only `==` and `!=`");
  }
  if (op == Op::remainder && type == FieldType::floating)
    return fail("`%` takes two ints, and no float", span, "declare them as `int`");
  return is_comparison(op) ? expressions_.make(op, {left, right}) : linear(op, left, right, span);
}

/// Makes an arithmetic operation, or reports an error unless it is linear. The solver can decide
/// only linear arithmetic.
std::optional<ExprId> FormulaReader::linear(Op op, ExprId left, ExprId right, Span span) {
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

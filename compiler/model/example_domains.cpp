// The part of Examples that works out the symbols' domains: what each edge of the decision diagram
// implies about the parts of an event that conditions read.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <span>

#include "compiler/model/examples.h"
#include "compiler/model/items.h"

namespace gtc {
namespace {

using gt::Value;
using gt::detail::Decision;
using gt::detail::Match;
using gt::detail::Part;
using PartKind = EventPart::Kind;

constexpr std::array field_types{FieldType::boolean, FieldType::integer, FieldType::floating,
                                 FieldType::string};

/// The values that `test` compares for equality. An absent name is the empty one.
std::vector<Value> exact_values(const Classifier& classifier, const ClassifierTest& test) {
  std::vector<Value> values;
  for (const ClassifierCase& each :
       std::span(classifier.cases + test.first, test.inexact - test.first)) {
    const Value value = value_of(classifier, each);
    values.push_back(test.part == Part::field ? value : Value(value.string()));
  }
  return values;
}

ExprId equals_literal(Expressions& expressions, ExprId part, const Literal& value) {
  if (const auto* truth = std::get_if<bool>(&value))
    return *truth ? part : expressions.negation(part);
  return expressions.make(Op::equal, {part, expressions.literal(value)});
}

std::string packed_roles(const Protocol& protocol, const std::vector<RoleId>& roles) {
  llvm::SmallVector<std::string_view> names;
  for (const RoleId role : roles) names.push_back(protocol.roles[role].name);
  return pack_receivers(names);
}

}  // namespace

/// The expression of a part, if the protocol has that part.
std::optional<ExprId> Examples::read(PartKind kind, std::string_view name, FieldType type) const {
  const auto found = read_.find({kind, std::string(name), type});
  return found == read_.end() ? std::nullopt : std::optional(found->second);
}

/// The condition on the parts that are read which holds of every event that takes the same edge out
/// of the test `here` as `choice` does.
ExprId Examples::constraint(const ClassifierTest& here, const PathEdge& before,
                            const Choice& choice, Decision next) const {
  if (here.part == Part::receiver) return receiver_constraint(here, before, choice, next);
  if (here.part == Part::field) {
    const bool is_scalar = choice.value && !choice.is_array;
    return protocol_.expressions.all(
        {has_alternatives(here) ? presence_constraint(here, choice) : ExprId::yes,
         is_scalar ? field_constraint(here, *choice.value) : ExprId::yes});
  }
  const std::optional<ExprId> sender = read(PartKind::sender, "sender", FieldType::string);
  if (here.part != Part::sender || !sender) return ExprId::yes;
  return name_constraint(here, *sender, choice.value.value_or(""));
}

/// A condition reads `receiver` as the event's only receiver, or as "" if it has several. Which of
/// these applies is known only at the test of the second receiver.
ExprId Examples::receiver_constraint(const ClassifierTest& here, const PathEdge& before,
                                     const Choice& choice, Decision next) const {
  const std::optional<ExprId> receiver = read(PartKind::receiver, "receiver", FieldType::string);
  if (!receiver) return ExprId::yes;
  Expressions& expressions = protocol_.expressions;
  const bool is_first = &test(before.from) == &here || test(before.from).part != Part::receiver;
  if (is_first) {
    const bool has_second = next > classifier_.symbol_count && test(next).part == Part::receiver;
    return has_second ? ExprId::yes : name_constraint(here, *receiver, choice.value.value_or(""));
  }
  const PathEdge& earlier = paths_[before.from][before.way];
  const bool is_second = earlier.from == before.from || test(earlier.from).part != Part::receiver;
  if (!is_second) return ExprId::yes;
  if (choice.value) return equals_literal(expressions, *receiver, "");
  return name_constraint(test(before.from), *receiver, before.choices.front().value.value_or(""));
}

/// The condition that the part `name` equals `value`, if the test has an exact case for that value,
/// and otherwise that it differs from all the exact cases.
ExprId Examples::name_constraint(const ClassifierTest& here, ExprId name,
                                 const Literal& value) const {
  Expressions& expressions = protocol_.expressions;
  const FieldType type = expressions[name].type;
  llvm::SmallVector<ExprId> others;
  for (const Value& exact : exact_values(classifier_, here)) {
    if (!is_of_type(exact, type)) continue;
    const ExprId is_it =
        expressions.make(Op::equal, {name, expressions.literal(to_literal(exact, type))});
    if (exact == to_value(value)) return is_it;
    others.push_back(expressions.negation(is_it));
  }
  return expressions.all(others);
}

ExprId Examples::field_constraint(const ClassifierTest& here, const Literal& value) const {
  Expressions& expressions = protocol_.expressions;
  const auto part = [&](FieldType type) -> std::optional<ExprId> {
    if (!is_of_type(to_value(value), type)) return std::nullopt;
    return read(PartKind::field, field_of(here), type);
  };
  if (const auto* truth = std::get_if<bool>(&value);
      truth != nullptr &&
      decide(classifier_, here, Value(!*truth)) == decide(classifier_, here, Value(*truth))) {
    return ExprId::yes;
  }
  llvm::SmallVector<ExprId> conjuncts;
  for (const FieldType type : field_types) {
    if (const std::optional<ExprId> typed = part(type))
      conjuncts.push_back(name_constraint(here, *typed, value));
  }

  // A float that is whole is an int too, and then other messages may match.
  const std::optional<ExprId> as_float = part(FieldType::floating);
  const bool tells_ints =
      std::any_of(classifier_.cases + here.inexact, classifier_.cases + here.end,
                  [](const ClassifierCase& each) {
                    return each.match == Match::type && each.type == Value::Type::integer;
                  });
  if (as_float && tells_ints) {
    const ExprId is_whole = expressions.make(Op::is_whole, {*as_float});
    const bool is_int = to_value(value).type() == Value::Type::integer;
    conjuncts.push_back(is_int ? is_whole : expressions.negation(is_whole));
  }
  if (const std::optional<ExprId> as_int = part(FieldType::integer); as_int && as_float) {
    conjuncts.push_back(
        expressions.make(Op::equal, {*as_float, expressions.make(Op::to_float, {*as_int})}));
  }
  return expressions.all(conjuncts);
}

/// What a choice implies by its type alone: whether the field is there, and that it reads as zero
/// in each type that it does not have.
ExprId Examples::presence_constraint(const ClassifierTest& here, const Choice& choice) const {
  Expressions& expressions = protocol_.expressions;
  llvm::SmallVector<ExprId> conjuncts;
  const auto require = [&](PartKind kind, FieldType type, const Literal& value,
                           bool is_equal = true) {
    if (const std::optional<ExprId> part = read(kind, field_of(here), type)) {
      const ExprId is_it = equals_literal(expressions, *part, value);
      conjuncts.push_back(is_equal ? is_it : expressions.negation(is_it));
    }
  };
  const Value scalar = choice.value && !choice.is_array ? to_value(*choice.value) : Value();
  require(PartKind::has_field, FieldType::boolean, choice.value.has_value());
  require(PartKind::has_integer, FieldType::boolean, scalar.type() == Value::Type::integer);
  for (const FieldType type : field_types) {
    if (!is_of_type(scalar, type)) require(PartKind::field, type, zero_of(type));
  }
  require(PartKind::items, FieldType::string, "", !choice.is_array || choice.value == Literal(""));
  return expressions.all(conjuncts);
}

/// What the symbol itself implies about the parts `symbol` and `receivers`.
ExprId Examples::symbol_constraint(SymbolId symbol) const {
  Expressions& expressions = protocol_.expressions;
  llvm::SmallVector<ExprId> conjuncts;
  for (const ExprId leaf : parts_[symbol]) {
    const PartKind kind = expressions[id_at<PartId>(expressions[leaf].number)].kind;
    if (kind == PartKind::symbol)
      conjuncts.push_back(equals_literal(expressions, leaf, std::int64_t{index(symbol)}));
    if (kind != PartKind::receivers) continue;
    for (const MessageId id : alphabet_.symbols[symbol].messages) {
      const std::vector<RoleId>& to = protocol_.messages[id].to;
      if (!to.empty())
        conjuncts.push_back(equals_literal(expressions, leaf, packed_roles(protocol_, to)));
    }
  }
  return expressions.all(conjuncts);
}

/// `constraint` without its tests of parts that nothing reads in this symbol's events.
ExprId Examples::as_read(SymbolId symbol, ExprId constraint) const {
  Expressions& expressions = protocol_.expressions;
  const Op op = expressions[constraint].op;
  if (op != Op::all && op != Op::any) {
    const bool is_read = std::ranges::includes(parts_[symbol], expressions.leaves(constraint));
    return is_read ? constraint : ExprId::yes;
  }
  llvm::SmallVector<ExprId, 2> operands = expressions[constraint].operands;
  for (ExprId& operand : operands) operand = as_read(symbol, operand);
  return expressions.make(op, operands);
}

}  // namespace gtc

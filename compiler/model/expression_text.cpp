#include "compiler/model/expression_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <vector>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The levels of operator precedence, from loosest to tightest.
enum class Tightness : std::uint8_t { any, all, negation, comparison, sum, product, atom };

struct Infix {
  Op op;
  std::string_view text;
  Tightness tightness;
};

constexpr std::array infixes{
    Infix{Op::add, "+", Tightness::sum},
    Infix{Op::subtract, "-", Tightness::sum},
    Infix{Op::multiply, "*", Tightness::product},
    Infix{Op::divide, "/", Tightness::product},
    Infix{Op::remainder, "%", Tightness::product},
    Infix{Op::equal, "==", Tightness::comparison},
    Infix{Op::unequal, "!=", Tightness::comparison},
    Infix{Op::less, "<", Tightness::comparison},
    Infix{Op::at_least, ">=", Tightness::comparison},
    Infix{Op::greater, ">", Tightness::comparison},
    Infix{Op::at_most, "<=", Tightness::comparison},
    Infix{Op::all, "and", Tightness::all},
    Infix{Op::any, "or", Tightness::any},
};

std::string leaf_text(const Protocol& protocol, const Expr& leaf) {
  if (leaf.op == Op::literal) {
    // A float keeps its point, since `x / 2.0` is not `x / 2`. In a string, `${` is escaped, since
    // it would start an interpolation.
    std::string text = to_text(leaf.literal);
    if (leaf.type == FieldType::floating && text.find_first_of(".e") == std::string::npos)
      text += ".0";
    for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos;)
      text.replace(at, 1, "\\u0024");
    return text;
  }
  if (leaf.op != Op::part) return protocol.variables[id_at<VariableId>(leaf.number)].name;
  const std::string& name = protocol.expressions[id_at<PartId>(leaf.number)].name;
  const std::string written = name_or_string(name);
  return written == name ? name : concat("field(", written, ")");
}

/// The expression as text, in parentheses if it binds less tightly than `least`.
std::string text_within(const Protocol& protocol, ExprId id, Tightness least) {
  const Expr& expression = protocol.expressions[id];
  if (expression.operands.empty()) return leaf_text(protocol, expression);
  const ExprId first = expression.operands.front();
  const ExprId last = expression.operands.back();
  const auto enclosed = [&](Tightness own, const std::string& text) {
    return own < least ? concat("(", text, ")") : text;
  };

  if (expression.op == Op::to_float) return text_within(protocol, first, least);
  if (expression.op == Op::is_whole) return concat("whole(", to_text(protocol, first), ")");
  if (expression.op == Op::negation)
    return enclosed(Tightness::negation, "not " + text_within(protocol, first, Tightness::atom));
  if (expression.op == Op::multiply && protocol.expressions[first].op == Op::literal &&
      to_value(protocol.expressions[first].literal) == gt::Value(-1)) {
    return enclosed(Tightness::product, "-" + text_within(protocol, last, Tightness::atom));
  }

  const Infix& infix = *std::ranges::find(infixes, expression.op, &Infix::op);
  // An `and` inside an `or` gets parentheses too, so that readers need not know their precedence.
  const auto tighter =
      std::max(static_cast<Tightness>(static_cast<int>(infix.tightness) + 1), Tightness::negation);
  std::string text =
      text_within(protocol, first, infix.tightness >= Tightness::sum ? infix.tightness : tighter);
  for (const ExprId operand : llvm::drop_begin(expression.operands))
    text += concat(" ", infix.text, " ", text_within(protocol, operand, tighter));
  return enclosed(infix.tightness, text);
}

template <class IsWanted>
std::string describe_those(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables,
                           IsWanted is_wanted) {
  std::set<ExprId> leaves;
  for (const VariableId id : protocol.variables.ids()) {
    if (is_wanted(protocol.variables[id])) leaves.insert(protocol.expression_of(id));
  }
  return describe_values(protocol, leaves, variables);
}

}  // namespace

Op infix_op(std::string_view text) { return std::ranges::find(infixes, text, &Infix::text)->op; }

std::string to_text(const Protocol& protocol, ExprId id) {
  return text_within(protocol, id, Tightness::any);
}

std::string to_text(const Protocol& protocol, const Assignments& assignments) {
  std::vector<std::string> texts;
  for (const auto [variable, value] : assignments)
    texts.push_back(concat(protocol.variables[variable].name, " = ", to_text(protocol, value)));
  return llvm::join(texts, ", ");
}

std::string to_text(const Protocol& protocol, ActionId id) {
  const Expressions& expressions = protocol.expressions;
  const auto& [guard, where, assignments, updates] = expressions[id];
  llvm::SmallVector<ExprId> conjuncts = expressions.conjuncts(guard);
  conjuncts.append(expressions.conjuncts(where));
  const std::vector<std::string> texts = texts_of(conjuncts, [&](ExprId each) {
    return text_within(protocol, each, conjuncts.size() > 1 ? Tightness::negation : Tightness::any);
  });
  std::vector<std::string> parts;
  if (!conjuncts.empty()) parts.push_back("where " + llvm::join(texts, " and "));
  if (!assignments.empty()) parts.push_back("do " + to_text(protocol, assignments));
  return llvm::join(parts, " ");
}

std::string describe_values(const Protocol& protocol, const std::set<ExprId>& leaves,
                            llvm::ArrayRef<gt::Value> variables, llvm::ArrayRef<gt::Value> parts) {
  constexpr std::size_t longest_value = 60;
  std::vector<std::string> texts;
  for (const bool is_part : {true, false}) {
    for (const ExprId id : leaves) {
      const Expr& leaf = protocol.expressions[id];
      if (leaf.reads_event != is_part || (is_part && parts.empty())) continue;
      const gt::Value value = (is_part ? parts : variables)[leaf.number];
      const Literal shown = leaf.type == FieldType::string
                                ? shortened(value.string(), longest_value)
                                : to_literal(value, leaf.type);
      texts.push_back(concat(leaf_text(protocol, leaf), " = ", to_text(shown)));
    }
  }
  return abridged(texts, 16);
}

std::string describe_inputs(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables) {
  return describe_those(protocol, variables, [](const Variable& each) { return !each.initial; });
}

std::string describe_variables(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables) {
  return describe_those(protocol, variables, [](const Variable& each) { return !each.is_local; });
}

}  // namespace gtc

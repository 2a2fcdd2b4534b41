#include "compiler/frontend/scribble/formulas.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <vector>

#include "compiler/model/notation.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::scribble {
namespace {

/// nuScr's own refinements, or the annotations of Scribble's extension with assertions.
enum class Spelling : std::uint8_t { nuscr, annotation };

/// The levels of precedence, from loosest to tightest. As in nuScr, a negation covers all that
/// follows it.
enum class Level : std::uint8_t { negation, either, both, comparison, sum, product, sign };

struct Operator {
  std::size_t token;
  Op op;
  Level level;
};

constexpr std::array infix_operators{
    Operator{ScribbleLexer::EITHER, Op::any, Level::either},
    Operator{ScribbleLexer::BOTH, Op::all, Level::both},
    Operator{ScribbleLexer::EQUAL, Op::equal, Level::comparison},
    Operator{ScribbleLexer::SAME, Op::equal, Level::comparison},
    Operator{ScribbleLexer::UNEQUAL, Op::unequal, Level::comparison},
    Operator{ScribbleLexer::LESS, Op::less, Level::comparison},
    Operator{ScribbleLexer::AT_MOST, Op::at_most, Level::comparison},
    Operator{ScribbleLexer::GREATER, Op::greater, Level::comparison},
    Operator{ScribbleLexer::AT_LEAST, Op::at_least, Level::comparison},
    Operator{ScribbleLexer::PLUS, Op::add, Level::sum},
    Operator{ScribbleLexer::MINUS, Op::subtract, Level::sum},
    Operator{ScribbleLexer::TIMES, Op::multiply, Level::product},
};

/// Groups operators by the shunting-yard algorithm, so that it recurses only at parentheses.
class FormulaReader {
 public:
  FormulaReader(const Syntax& syntax, Spelling spelling, Expressions& expressions, Lookup lookup)
      : syntax_(syntax), spelling_(spelling), expressions_(expressions), lookup_(lookup) {}

  ExprId read(Tree::ExpressionContext* node, FieldType wanted) const try {
    const Value value = expression(node);
    require(value, wanted);
    return value.id;
  } catch (const TooLarge& limit) {
    throw Failure(limit.at(syntax_.span(node)));
  }

 private:
  struct Value {
    ExprId id;
    Span span;
  };

  /// An operator that waits for its last operand. A run of `&&` or of `||` is one operator, since
  /// joining its operands in pairs would take quadratic time.
  struct Waiting {
    Op op;
    Level level;
    Span span;
    std::size_t arity;
  };

  void require(const Value& value, FieldType wanted) const {
    const FieldType type = expressions_[value.id].type;
    if (type == wanted) return;
    throw Failure(Code::invalid,
                  concat("this is ", with_article(type), ", but must be ", with_article(wanted)),
                  {{value.span}},
                  wanted == FieldType::boolean ? "compare it with something, as in `x > 0`"
                                               : "check the types of its variables");
  }

  Waiting infix(const antlr4::Token* token) const {
    const Operator& found = *std::ranges::find(infix_operators, token->getType(), &Operator::token);
    // nuScr gives `&&` and `||` one level, and groups them from the left.
    const bool is_lowered = found.op == Op::all && spelling_ == Spelling::nuscr;
    return {found.op, is_lowered ? Level::either : found.level, syntax_.span(token), 2};
  }

  Waiting prefix(const antlr4::Token* token) const {
    if (token->getType() == ScribbleLexer::MINUS)
      return {Op::subtract, Level::sign, syntax_.span(token), 1};
    return {Op::negation, Level::negation, syntax_.span(token), 1};
  }

  /// nuScr reads `-a + b` as `-(a + b)`. Few who write that mean it, so neither reading is safe.
  void refuse_negated_sum(Tree::ExpressionContext* node) const {
    const auto is_sum = [&](const antlr4::Token* token) {
      return infix(token).level == Level::sum;
    };
    if (spelling_ != Spelling::nuscr || node->start->getType() != ScribbleLexer::MINUS ||
        node->operators.empty() || !llvm::all_of(node->operators, is_sum))
      return;
    throw Failure(Code::invalid, "nuScr takes this `-` to negate the whole sum",
                  {{syntax_.span(node->start)}}, "write `-(a + b)` or `(-a) + b`");
  }

  /// nuScr reads `not a && b` as `not (a && b)`, and most languages read `!a && b` as `(!a) && b`.
  /// nuScr has only a `not` that starts an expression, so any other that `&&` or `||` follows could
  /// mean either.
  void refuse_unclear_negation(Tree::ExpressionContext* node) const {
    const antlr4::Token* unclear = nullptr;
    for (const auto& [position, operand] : llvm::enumerate(node->operands)) {
      if (unclear != nullptr && infix(node->operators[position - 1]).level <= Level::both) {
        throw Failure(Code::invalid, "it is not clear how much this negates",
                      {{syntax_.span(unclear)}}, "write `not (a && b)` or `(not a) && b`");
      }
      for (const antlr4::Token* token : operand->prefixes) {
        const bool is_nuscrs =
            spelling_ == Spelling::nuscr && position == 0 && token->getType() == ScribbleLexer::NOT;
        if (token->getType() != ScribbleLexer::MINUS && !is_nuscrs) unclear = token;
      }
    }
  }

  Value expression(Tree::ExpressionContext* node) const {
    refuse_negated_sum(node);
    refuse_unclear_negation(node);
    std::vector<Value> values;
    std::vector<Waiting> waiting;
    for (const auto& [position, operand] : llvm::enumerate(node->operands)) {
      if (position > 0) push(infix(node->operators[position - 1]), waiting, values);
      for (const antlr4::Token* token : operand->prefixes) waiting.push_back(prefix(token));
      values.push_back(atom(operand));
    }
    for (const Waiting& each : llvm::reverse(waiting)) apply(each, values);
    return {values.front().id, syntax_.span(node)};
  }

  void push(const Waiting& next, std::vector<Waiting>& waiting, std::vector<Value>& values) const {
    for (; !waiting.empty() && waiting.back().level >= next.level; waiting.pop_back()) {
      if (waiting.back().op == next.op && next.level <= Level::both) {
        ++waiting.back().arity;
        return;
      }
      apply(waiting.back(), values);
    }
    waiting.push_back(next);
  }

  /// Replaces the operator's operands, which are the last of `values`, by its result.
  void apply(const Waiting& waiting, std::vector<Value>& values) const {
    const llvm::ArrayRef<Value> operands = llvm::ArrayRef(values).take_back(waiting.arity);
    FieldType type = waiting.level <= Level::both ? FieldType::boolean : FieldType::integer;
    if (waiting.op == Op::equal || waiting.op == Op::unequal)
      type = expressions_[operands.front().id].type;
    llvm::SmallVector<ExprId> ids;
    if (waiting.level == Level::sign) ids.push_back(expressions_.literal(std::int64_t{0}));
    for (const Value& each : operands) {
      require(each, type);
      ids.push_back(each.id);
    }
    const auto is_constant = [&](ExprId id) { return expressions_[id].op == Op::literal; };
    if (waiting.op == Op::multiply && llvm::none_of(ids, is_constant)) {
      throw Failure(Code::unsupported, "gtc does not read a product of two variables",
                    {{waiting.span}}, "make one factor a constant");
    }
    const Span span{waiting.span.file, std::min(waiting.span.begin, operands.front().span.begin),
                    operands.back().span.end};
    values.resize(values.size() - waiting.arity);
    values.push_back({expressions_.make(waiting.op, ids), span});
  }

  Value atom(Tree::OperandContext* node) const {
    if (node->inner != nullptr) return {expression(node->inner).id, syntax_.span(node)};
    if (node->quoted != nullptr) {
      const std::string_view text = syntax_.text(node->quoted);
      return {expressions_.literal(std::string(text.substr(1, text.size() - 2))),
              syntax_.span(node->quoted)};
    }
    const Span span = syntax_.span(node->word);
    const std::string_view text = syntax_.text(span);
    if (node->arguments.empty()) return {word(text, span), span};
    throw Failure(Code::unsupported, concat("gtc does not read the function ", ticked(text)),
                  {{span}},
                  text == "len" ? "strings can only be compared; send the length as an `int`"
                                : "write the condition with comparisons, `&&` and `||`");
  }

  ExprId word(std::string_view text, Span span) const {
    const bool takes_capitals = spelling_ == Spelling::annotation;
    if (text == "true" || (takes_capitals && text == "True")) return ExprId::yes;
    if (text == "false" || (takes_capitals && text == "False")) return ExprId::no;
    if (!llvm::all_of(text, llvm::isDigit)) return lookup_(text, span);
    if (std::int64_t number = 0; llvm::to_integer(text, number, 10))
      return expressions_.literal(number);
    throw Failure(Code::unsupported, "gtc does not read a number beyond 64 bits", {{span}},
                  "use a smaller one");
  }

  const Syntax& syntax_;
  Spelling spelling_;
  Expressions& expressions_;
  Lookup lookup_;
};

}  // namespace

ExprId read_expression(const Syntax& syntax, Tree::ExpressionContext* node, FieldType wanted,
                       Expressions& expressions, Lookup lookup) {
  return FormulaReader(syntax, Spelling::nuscr, expressions, lookup).read(node, wanted);
}

ExprId read_annotation(const Sources& sources, Span quoted, Expressions& expressions,
                       Lookup lookup) {
  Syntax syntax(sources, Span{quoted.file, quoted.begin + 1, quoted.end - 1});
  return FormulaReader(syntax, Spelling::annotation, expressions, lookup)
      .read(syntax.parse_annotation(), FieldType::boolean);
}

}  // namespace gtc::scribble

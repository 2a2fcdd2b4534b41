// The parts of the solver that do without Z3, against trying all values.
#include <array>

#include "compiler/model/evaluate.h"
#include "compiler/solver/linear.h"
#include "compiler/solver/ranges.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

/// Makes formulas by the bytes of a tape.
class RandomFormulas {
 public:
  explicit RandomFormulas(const Tape& tape) : tape_(tape) {}

  /// The variables are an int, a float, a string and a bool.
  ExprId test_of(std::size_t variable, int depth) {
    if (depth > 0 && below(3) > 0) {
      const std::array both{test_of(variable, depth - 1), test_of(variable, depth - 1)};
      const ExprId joined = below(2) == 0 ? expressions.all(both) : expressions.any(both);
      return below(4) == 0 ? expressions.negation(joined) : joined;
    }
    const std::array<Literal, 4> literals{small(2), static_cast<double>(small(1)),
                                          std::string(below(2), 'a'), true};
    const FieldType type = type_of_literal(literals.at(variable));
    const ExprId leaf = expressions.variable(id_at<VariableId>(variable), type);
    if (type == FieldType::boolean) return below(2) == 0 ? leaf : expressions.negation(leaf);
    std::array sides{leaf, expressions.literal(literals.at(variable))};
    if (below(2) == 0) std::swap(sides[0], sides[1]);
    return expressions.make(comparison(is_numeric(type) ? 6 : 2), sides);
  }

  ExprId integer(std::size_t variable) {
    return expressions.variable(id_at<VariableId>(variable), FieldType::integer);
  }

  /// A comparison of sums of three ints.
  ExprId linear() {
    const auto term = [&] {
      const ExprId leaf = integer(below(3));
      return below(3) > 0 ? leaf
                          : expressions.make(Op::multiply, {expressions.literal(small(3)), leaf});
    };
    return expressions.make(comparison(6),
                            {term(), expressions.make(below(2) == 0 ? Op::add : Op::subtract,
                                                      {expressions.literal(small(4)), term()})});
  }

  std::size_t below(std::size_t end) { return tape_[next_++ % tape_.size()] % end; }

  Expressions expressions;

 private:
  std::int64_t small(std::int64_t most) {
    return static_cast<std::int64_t>(below(static_cast<std::size_t>((2 * most) + 1))) - most;
  }
  Op comparison(std::size_t kinds) {
    return static_cast<Op>(static_cast<std::size_t>(Op::equal) + below(kinds));
  }

  const Tape& tape_;
  std::size_t next_ = 0;
};

TEST_CASE("ranges decide comparisons with literals as trying all values does") {
  for_random_tapes("on a value of each type", [](const Tape& tape) {
    RandomFormulas random(tape);
    llvm::SmallVector<ExprId> conjuncts;
    for (std::size_t left = 1 + random.below(5); left > 0; --left)
      conjuncts.push_back(random.test_of(random.below(4), 3));
    const ExprId formula = random.expressions.all(conjuncts);
    bool can_hold = false;
    for (std::int64_t i = 0; i < std::int64_t{7} * 7 * 3 * 2 && !can_hold; ++i) {
      const Values values{(i % 7) - 3, static_cast<double>((i / 7 % 7) - 3) / 2,
                          std::string_view("aa", static_cast<std::size_t>(i / 49 % 3)), i >= 147};
      can_hold = Evaluator(random.expressions, values).holds(formula);
    }
    RC_ASSERT(is_satisfiable_by_ranges(random.expressions, formula) ==
              (can_hold ? Answer::yes : Answer::no));
  });
}

TEST_CASE("eliminating ints leaves the same values to the other") {
  int eliminated = 0;
  for_random_tapes("on sums with small coefficients", [&](const Tape& tape) {
    constexpr std::int64_t most = 3;
    RandomFormulas random(tape);
    Expressions& expressions = random.expressions;
    llvm::SmallVector<ExprId> conjuncts;
    for (const ExprId hidden : {random.integer(1), random.integer(2)}) {
      conjuncts.push_back(expressions.make(Op::at_most, {hidden, expressions.literal(most)}));
      conjuncts.push_back(expressions.make(Op::at_least, {hidden, expressions.literal(-most)}));
    }
    for (std::size_t left = 1 + random.below(3); left > 0; --left)
      conjuncts.push_back(random.linear());
    const auto is_hidden = [](const Expr& leaf) { return leaf.number > 0; };
    const ExprId before = expressions.all(conjuncts);
    const ExprId after = eliminate_linear(expressions, before, is_hidden);
    eliminated += expressions.has_leaf(after, is_hidden) ? 0 : 1;
    const auto can_hold = [&](ExprId formula, std::int64_t visible) {
      for (std::int64_t i = 0; i < 49; ++i) {
        const Values values{visible, (i % 7) - most, (i / 7) - most};
        if (Evaluator(expressions, values).holds(formula)) return true;
      }
      return false;
    };
    for (std::int64_t visible = -14; visible <= 14; ++visible)
      RC_ASSERT(can_hold(before, visible) == can_hold(after, visible));
  });
  REQUIRE(eliminated > 10);
}

TEST_CASE("an elimination that would overflow is not made") {
  Expressions expressions;
  const ExprId hidden = expressions.variable(VariableId{0}, FieldType::integer);
  const ExprId huge = expressions.literal(std::numeric_limits<std::int64_t>::max());
  const ExprId formula = expressions.all(
      {expressions.make(Op::greater, {hidden, huge}),
       expressions.make(Op::less, {expressions.make(Op::subtract, {hidden, huge}), huge})});
  REQUIRE(eliminate_linear(expressions, formula, [](const Expr&) { return true; }) == formula);
}

}  // namespace
}  // namespace gtc::test

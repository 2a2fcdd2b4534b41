#include "compiler/solver/linear.h"

#include <llvm/ADT/STLExtras.h>

#include <cstdlib>
#include <numeric>

#include "runtime/gt/data.hpp"

namespace gtc {
namespace {

constexpr std::size_t most_bounds = 32;

/// The coefficient of each leaf in a sum. None is zero.
using Coefficients = std::map<ExprId, std::int64_t>;

struct LinearSum {
  Coefficients coefficients;
  std::int64_t constant = 0;
};

/// A conjunction of *bounds*, each of which says that a LinearSum is at most zero.
class Intervals {
 public:
  explicit Intervals(Expressions& expressions) : expressions_(expressions) {}

  /// If this is true, the bounds mean nothing.
  bool overflowed() const { return checked_.overflowed(); }

  /// Adds a comparison, or returns false if it is not a linear one.
  bool add(const Expr& comparison) {
    const Op op = comparison.op;
    LinearSum difference;
    if (!is_comparison(op) || op == Op::unequal || !add_to(difference, 1, comparison.operands[0]) ||
        !add_to(difference, -1, comparison.operands[1]))
      return false;
    const LinearSum gap{{}, op == Op::less || op == Op::greater ? 1 : 0};
    if (op != Op::greater && op != Op::at_least) add(combined(1, gap, 1, difference));
    if (op != Op::less && op != Op::at_most) add(combined(1, gap, -1, difference));
    return true;
  }

  /// Replaces the bounds on `leaf` by what each pair of an upper and a lower one implies. That is
  /// exact for ints if one of each pair has the coefficient 1, and otherwise nothing is done.
  void eliminate(ExprId leaf) {
    std::vector<LinearSum> upper;
    std::vector<LinearSum> lower;
    for (const auto& [coefficients, constant] : constants_) {
      if (const auto own = coefficients.find(leaf); own != coefficients.end())
        (own->second > 0 ? upper : lower).push_back({coefficients, constant});
    }
    const auto is_unit = [&](const LinearSum& sum) {
      return std::abs(sum.coefficients.at(leaf)) == 1;
    };
    if (constants_.size() + (upper.size() * lower.size()) > most_bounds ||
        !(llvm::all_of(upper, is_unit) || llvm::all_of(lower, is_unit)))
      return;
    std::erase_if(constants_, [&](const auto& bound) { return bound.first.contains(leaf); });
    for (const LinearSum& high : upper) {
      for (const LinearSum& low : lower)
        add(combined(-low.coefficients.at(leaf), high, high.coefficients.at(leaf), low));
    }
  }

  ExprId formula() {
    llvm::SmallVector<ExprId> conjuncts;
    for (const auto& [coefficients, constant] : constants_) {
      const LinearSum opposite = combined(-1, {coefficients, constant}, 0, {});
      const auto other = constants_.find(opposite.coefficients);
      const bool is_equation = other != constants_.end() && other->second == opposite.constant;
      // The first coefficient is made positive, so that a bound on one leaf has the leaf alone.
      if (coefficients.empty() || coefficients.begin()->second > 0) {
        conjuncts.push_back(
            compared(is_equation ? Op::equal : Op::at_most, coefficients, opposite.constant));
      } else if (!is_equation) {
        conjuncts.push_back(compared(Op::at_least, opposite.coefficients, constant));
      }
    }
    return expressions_.all(conjuncts);
  }

 private:
  void add_to(std::int64_t& number, std::int64_t factor, std::int64_t term) {
    number = checked_.add(number, checked_.multiply(factor, term));
    checked_.subtract(std::int64_t{0}, number);  // so that every number can be negated
    if (overflowed()) number = 1;
  }

  /// Adds `factor` times an expression to `sum`, or returns false if that is not a linear int.
  bool add_to(LinearSum& sum, std::int64_t factor, ExprId id) {
    const Expr& term = expressions_[id];
    if (term.type != FieldType::integer) return false;
    if (term.op == Op::literal) {
      add_to(sum.constant, factor, std::get<std::int64_t>(term.literal));
    } else if (term.operands.empty()) {
      sum = combined(1, sum, factor, {{{id, 1}}});
    } else if (term.op == Op::add || term.op == Op::subtract) {
      return add_to(sum, factor, term.operands[0]) &&
             add_to(sum, term.op == Op::add ? factor : -factor, term.operands[1]);
    } else {
      const std::size_t side = expressions_[term.operands[0]].op == Op::literal ? 0 : 1;
      if (term.op != Op::multiply || expressions_[term.operands[side]].op != Op::literal)
        return false;
      std::int64_t product = 0;
      add_to(product, factor, std::get<std::int64_t>(expressions_[term.operands[side]].literal));
      return add_to(sum, product, term.operands[1 - side]);
    }
    return true;
  }

  /// a * first + b * second
  LinearSum combined(std::int64_t a, const LinearSum& first, std::int64_t b,
                     const LinearSum& second) {
    LinearSum result;
    for (const auto& [factor, sum] : {std::tie(a, first), std::tie(b, second)}) {
      for (const auto& [leaf, coefficient] : sum.coefficients)
        add_to(result.coefficients[leaf], factor, coefficient);
      add_to(result.constant, factor, sum.constant);
    }
    std::erase_if(result.coefficients, [](const auto& term) { return term.second == 0; });
    return result;
  }

  /// Of bounds with the same coefficients in lowest terms, only the tightest is kept.
  void add(LinearSum bound) {
    std::int64_t divisor = 0;
    for (const std::int64_t each : llvm::make_second_range(bound.coefficients))
      divisor = std::gcd(divisor, each);
    if (divisor == 0 && bound.constant <= 0) return;
    if (divisor > 1) {
      for (std::int64_t& each : llvm::make_second_range(bound.coefficients)) each /= divisor;
      bound.constant = (bound.constant / divisor) + (bound.constant % divisor > 0 ? 1 : 0);
    }
    std::int64_t& known = constants_.try_emplace(bound.coefficients, bound.constant).first->second;
    known = std::max(known, bound.constant);
  }

  ExprId compared(Op op, const Coefficients& coefficients, std::int64_t limit) {
    std::optional<ExprId> sum;
    for (const auto& [leaf, coefficient] : coefficients) {
      const ExprId term =
          coefficient == 1
              ? leaf
              : expressions_.make(Op::multiply, {expressions_.literal(coefficient), leaf});
      sum = sum ? expressions_.make(Op::add, {*sum, term}) : term;
    }
    return sum ? expressions_.make(op, {*sum, expressions_.literal(limit)}) : ExprId::no;
  }

  Expressions& expressions_;
  /// The constant of each bound. A bound without coefficients is kept only if it is false.
  std::map<Coefficients, std::int64_t> constants_;
  gt::detail::CheckedArithmetic checked_;
};

}  // namespace

ExprId eliminate_linear(Expressions& expressions, ExprId formula,
                        llvm::function_ref<bool(const Expr&)> is_hidden) {
  Intervals bounds(expressions);
  llvm::SmallVector<ExprId> others;
  for (const ExprId conjunct : expressions.conjuncts(formula)) {
    if (!bounds.add(expressions[conjunct])) others.push_back(conjunct);
  }
  const std::set<ExprId> in_others = expressions.leaves(expressions.all(others));
  for (const ExprId leaf : expressions.leaves(formula)) {
    if (is_hidden(expressions[leaf]) && !in_others.contains(leaf)) bounds.eliminate(leaf);
  }
  others.push_back(bounds.formula());
  return bounds.overflowed() ? formula : expressions.all(others);
}

}  // namespace gtc

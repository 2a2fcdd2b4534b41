// Translates Z3's linear constraints back into expressions, arranged as a person would write them.
#include <limits>
#include <map>

#include "compiler/solver/session.h"

namespace gtc {
namespace {

/// A linear combination: the coefficient of each term. The key ExprId::yes holds the constant.
using Sum = std::map<ExprId, z3::expr>;

/// Returns the comparison that holds when the two sides are swapped.
Op mirrored(Op comparison) {
  const std::map<Op, Op> mirrors{{Op::less, Op::greater},
                                 {Op::greater, Op::less},
                                 {Op::at_most, Op::at_least},
                                 {Op::at_least, Op::at_most},
                                 {Op::equal, Op::equal}};
  return mirrors.at(comparison);
}

std::int64_t to_int64(const z3::expr& number) {
  std::int64_t value = 0;
  if (!number.is_numeral_i64(value) || value == std::numeric_limits<std::int64_t>::min())
    throw Undecided(Undecided::Cause::no_formula);
  return value;
}

class Decoder {
 public:
  Decoder(Z3Session& session, const Encoding& encoding)
      : session_(session), encoding_(encoding), expressions_(session.protocol().expressions) {}

  ExprId formula(const z3::expr& e) {
    if (e.is_true() || e.is_false()) return expressions_.literal(e.is_true());
    if (e.is_const()) return encoding_.meaning(e);
    if (e.is_not()) return expressions_.negation(formula(e.arg(0)));
    if (e.is_and() || e.is_or()) {
      llvm::SmallVector<ExprId> operands;
      for (unsigned i = 0; i < e.num_args(); ++i) operands.push_back(formula(e.arg(i)));
      return expressions_.make(e.is_and() ? Op::all : Op::any, operands);
    }
    const std::map<Z3_decl_kind, Op> comparisons{{Z3_OP_EQ, Op::equal},
                                                 {Z3_OP_LE, Op::at_most},
                                                 {Z3_OP_GE, Op::at_least},
                                                 {Z3_OP_LT, Op::less},
                                                 {Z3_OP_GT, Op::greater}};
    const auto op = comparisons.find(e.decl().decl_kind());
    if (op == comparisons.end() || !e.arg(0).is_arith())
      throw Undecided(Undecided::Cause::no_formula);
    for (const unsigned i : {0U, 1U}) {
      if (op->second == Op::equal && is_modulus(e.arg(i)) && is_zero(e.arg(1 - i)))
        return expressions_.make(Op::equal, {remainder(e.arg(i)), number(0, false)});
    }
    Sum sum;
    add(e.arg(0), real(1), sum);
    add(e.arg(1), real(-1), sum);
    return comparison(op->second, std::move(sum));
  }

 private:
  static bool is_modulus(const z3::expr& e) { return e.decl().decl_kind() == Z3_OP_MOD; }
  static bool is_zero(const z3::expr& e) { return (e == 0).simplify().is_true(); }
  static bool is_negative(const z3::expr& e) { return (e < 0).simplify().is_true(); }
  static z3::expr as_real(const z3::expr& e) { return e.is_int() ? z3::to_real(e) : e; }
  z3::expr real(int value) const { return session_.context().real_val(value); }

  ExprId number(std::int64_t value, bool is_float) const {
    const ExprId whole = expressions_.literal(value);
    return is_float ? expressions_.make(Op::to_float, {whole}) : whole;
  }

  ExprId remainder(const z3::expr& modulus) {
    Sum sum;
    add(modulus.arg(0), real(1), sum);
    return expressions_.make(Op::remainder,
                             {side(sum, false), number(to_int64(modulus.arg(1)), false)});
  }

  /// Adds `factor * e` to `sum`.
  void add(const z3::expr& e, const z3::expr& factor, Sum& sum) {
    const auto add_term = [&](ExprId term, const z3::expr& coefficient) {
      z3::expr& own = sum.try_emplace(term, real(0)).first->second;
      own = (own + coefficient).simplify();
      if (is_zero(own)) sum.erase(term);
    };
    const Z3_decl_kind kind = e.decl().decl_kind();
    if (e.is_numeral()) {
      add_term(ExprId::yes, factor * as_real(e));
    } else if (e.is_const()) {
      add_term(encoding_.meaning(e), factor);
    } else if (kind == Z3_OP_ADD || kind == Z3_OP_TO_REAL) {
      for (unsigned i = 0; i < e.num_args(); ++i) add(e.arg(i), factor, sum);
    } else if (kind == Z3_OP_MUL && e.num_args() == 2 && e.arg(0).is_numeral()) {
      add(e.arg(1), (factor * as_real(e.arg(0))).simplify(), sum);
    } else if (kind == Z3_OP_MOD) {
      // Z3's `mod` is never negative but our `%` can be, so write it as `(x % d + d) % d`.
      const ExprId divisor = number(to_int64(e.arg(1)), false);
      const ExprId lifted = expressions_.make(Op::add, {remainder(e), divisor});
      add_term(expressions_.make(Op::remainder, {lifted, divisor}), factor);
    } else {
      throw Undecided(Undecided::Cause::no_formula);
    }
  }

  /// Writes a sum as an expression, with the constant last. The coefficients must be integers.
  ExprId side(const Sum& sum, bool is_float) const {
    std::optional<ExprId> total;
    const auto append = [&](ExprId term, const z3::expr& coefficient) {
      const std::int64_t factor = to_int64(coefficient);
      ExprId piece = number(total ? std::abs(factor) : factor, is_float);
      if (term != ExprId::yes) {
        if (is_float && expressions_[term].type == FieldType::integer)
          term = expressions_.make(Op::to_float, {term});
        piece =
            piece == number(1, is_float) ? term : expressions_.make(Op::multiply, {piece, term});
      }
      total =
          total ? expressions_.make(factor < 0 ? Op::subtract : Op::add, {*total, piece}) : piece;
    };
    for (const auto& [term, coefficient] : sum) {
      if (term != ExprId::yes) append(term, coefficient);
    }
    if (sum.contains(ExprId::yes)) append(ExprId::yes, sum.at(ExprId::yes));
    return total.value_or(number(0, is_float));
  }

  static void scale(Sum& sum, z3::expr factor) {
    factor = as_real(factor).simplify();
    for (auto& [term, coefficient] : sum) coefficient = (coefficient * factor).simplify();
  }

  /// If the sum is one float and a constant, returns the comparison in the form `price < 0.5`,
  /// provided that a decimal gives the bound exactly.
  std::optional<ExprId> bound_on_float(Op op, const Sum& sum) const {
    const auto& [term, coefficient] = *sum.rbegin();
    if (sum.size() != 2 || !sum.contains(ExprId::yes) ||
        expressions_[term].type != FieldType::floating)
      return std::nullopt;
    const z3::expr bound = (-sum.at(ExprId::yes) / coefficient).simplify();
    const Literal written = session_.decode(bound, FieldType::floating);
    if (!is_zero(session_.encode(written) - bound)) return std::nullopt;
    return expressions_.make(op, {term, expressions_.literal(written)});
  }

  /// Returns the comparison `sum op 0` with integer coefficients. Each term goes to the side on
  /// which its coefficient is positive, and the constant goes to the right.
  ExprId comparison(Op op, Sum sum) const {
    const auto first = sum.upper_bound(ExprId::yes);
    if (first != sum.end() && is_negative(first->second)) {
      scale(sum, real(-1));
      op = mirrored(op);
    }
    if (const auto bound = sum.empty() ? std::nullopt : bound_on_float(op, sum)) return *bound;
    for (const auto& [term, coefficient] : sum) scale(sum, coefficient.denominator());

    bool is_float = false;
    Sum left;
    Sum right;
    for (const auto& [term, coefficient] : sum) {
      is_float |= expressions_[term].type == FieldType::floating;
      if (term == ExprId::yes || is_negative(coefficient)) {
        right.emplace(term, (-coefficient).simplify());
      } else {
        left.emplace(term, coefficient);
      }
    }
    // For ints, `x <= y - 1` is `x < y`.
    const auto constant = right.find(ExprId::yes);
    if (!is_float && constant != right.end() && right.size() > 1 && op != Op::equal &&
        to_int64(constant->second) == (op == Op::at_most || op == Op::greater ? -1 : 1)) {
      right.erase(constant);
      const std::map<Op, Op> shifted{{Op::at_most, Op::less},
                                     {Op::less, Op::at_most},
                                     {Op::at_least, Op::greater},
                                     {Op::greater, Op::at_least}};
      op = shifted.at(op);
    }
    return expressions_.make(op, {side(left, is_float), side(right, is_float)});
  }

  Z3Session& session_;
  const Encoding& encoding_;
  Expressions& expressions_;
};

}  // namespace

ExprId decode_formula(Z3Session& session, const Encoding& encoding, const z3::expr& formula) {
  return Decoder(session, encoding).formula(formula.simplify());
}

}  // namespace gtc

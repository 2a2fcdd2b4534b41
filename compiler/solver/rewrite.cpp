// Solver's functions that return formulas: quantifier elimination and simplification.
//
// Both build a disjunction of cubes (conjunctions of literals). They ask Z3 for a model that the
// cubes so far do not cover, generalise that model to a new cube, and repeat until no model is
// left.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/solver/session.h"

namespace gtc {
namespace {

/// A conjunction of comparisons, bools and their negations.
using Cube = llvm::SmallVector<ExprId>;
using IsHidden = llvm::function_ref<bool(const Expr&)>;

/// Returns the comparisons of the same operands that `literal` implies: `<=` and `!=` for `<`.
Cube weaker_comparisons(Expressions& expressions, ExprId literal) {
  const Expr& own = expressions[literal];
  const auto as = [&](Op op) { return expressions.make(op, own.operands); };
  if (own.op == Op::less) return {as(Op::at_most), as(Op::unequal)};
  if (own.op == Op::greater) return {as(Op::at_least), as(Op::unequal)};
  if (own.op != Op::equal || expressions[own.operands.front()].type == FieldType::string) return {};
  return {as(Op::at_least), as(Op::at_most)};
}

/// A cube that implies a formula. It is made by finding a model of `formula` that does not satisfy
/// `covered`, and collecting the literals that make the formula true in that model.
class Implicant {
 public:
  Implicant(Z3Session& session, ExprId formula, ExprId covered)
      : session_(session), expressions_(session.protocol().expressions), encode_(session, 0) {
    z3::solver& solver = session.shared_solver();
    const SolverScope scope(solver);
    solver.add(encode_(formula) && !encode_(covered));
    solver.add(encode_.definitions());
    if (!session.check(solver)) return;
    model_ = solver.get_model();
    collect(formula);
  }

  /// False if there was no such model, which means that `formula` implies `covered`.
  explicit operator bool() const { return model_.has_value(); }
  const Cube& cube() const { return cube_; }

  /// Model-based projection. Returns a cube without the hidden leaves that holds in the model, and
  /// that implies that some values of the hidden leaves satisfy this cube.
  ExprId project(IsHidden is_hidden) {
    const auto hides = [&](ExprId id) { return expressions_.has_leaf(id, is_hidden); };
    const Cube original = cube_;
    while (solve_an_equation(is_hidden) || eliminate_int_among_floats(is_hidden)) {
    }
    // The remaining literals on a hidden bool or string can always be satisfied, since there is no
    // end of strings with the prefixes that one has in the model. So they are dropped. Those on
    // hidden numbers go to Z3.
    Cube kept;
    Cube arithmetic;
    for (const ExprId literal : cube_) {
      if (!hides(literal)) {
        kept.push_back(llvm::is_contained(original, literal) ? literal : normalized(literal));
      } else if (is_arithmetic(literal)) {
        arithmetic.push_back(literal);
      }
    }
    if (!arithmetic.empty()) kept.push_back(project_numbers(expressions_.all(arithmetic), hides));
    return expressions_.all(kept);
  }

 private:
  bool holds(ExprId id) { return model_->eval(encode_(id), true).is_true(); }

  bool is_arithmetic(ExprId literal) const {
    const Expr* atom = &expressions_[literal];
    if (atom->op == Op::negation) atom = &expressions_[atom->operands.front()];
    return !atom->operands.empty() &&
           expressions_[atom->operands.front()].type != FieldType::string;
  }

  /// Adds to the cube enough literals to force the subformula `id` to the value that it has in the
  /// model.
  void collect(ExprId id) {
    const Expr& part = expressions_[id];
    const bool value = holds(id);
    if (part.op == Op::choose) {
      collect(chosen(part));
    } else if (part.operands.empty() ||
               expressions_[part.operands.front()].type != FieldType::boolean) {
      const ExprId atom = without_choices(id);
      const ExprId literal = value ? atom : expressions_.negation(atom);
      if (literal != ExprId::yes && !llvm::is_contained(cube_, literal)) cube_.push_back(literal);
    } else if (part.op == (value ? Op::any : Op::all)) {
      collect(*llvm::find_if(part.operands, [&](ExprId each) { return holds(each) == value; }));
    } else {
      for (const ExprId operand : part.operands) collect(operand);
    }
  }

  /// The operand that an Op::choose gives in the model. What decides that goes into the cube.
  ExprId chosen(const Expr& choice) {
    collect(choice.operands.front());
    return choice.operands[holds(choice.operands.front()) ? 1 : 2];
  }

  /// The expression with each Op::choose decided as in the model, so that a cube has none.
  ExprId without_choices(ExprId id) {
    const Expr& part = expressions_[id];
    if (part.op == Op::choose) return without_choices(chosen(part));
    llvm::SmallVector<ExprId, 2> operands = part.operands;
    for (ExprId& operand : operands) operand = without_choices(operand);
    return operands == part.operands ? id : expressions_.remake(part, operands);
  }

  /// Finds an equation `hidden == E` in the cube and substitutes E for the hidden leaf. Unlike Z3's
  /// projection, this keeps expressions as the spec wrote them. Returns whether there was one.
  bool solve_an_equation(IsHidden is_hidden) {
    for (const ExprId literal : cube_) {
      const Expr& equation = expressions_[literal];
      for (std::size_t side = 0; side < 2 && equation.op == Op::equal; ++side) {
        const ExprId unknown = equation.operands[side];
        const ExprId value = equation.operands[1 - side];
        const Expr& leaf = expressions_[unknown];
        if (!leaf.operands.empty() || leaf.op == Op::literal || !is_hidden(leaf) ||
            expressions_.leaves(value).contains(unknown)) {
          continue;
        }
        cube_ = expressions_.conjuncts(replaced(expressions_.all(cube_), unknown, value));
        return true;
      }
    }
    return false;
  }

  ExprId replaced(ExprId formula, ExprId leaf, ExprId value) {
    return expressions_.substitute(formula,
                                   [&](ExprId each) { return each == leaf ? value : each; });
  }

  /// Z3 cannot project an int that is compared with floats, so this tries to eliminate one such
  /// hidden int by other means. Returns whether it did.
  bool eliminate_int_among_floats(IsHidden is_hidden) {
    for (const ExprId literal : Cube(cube_)) {
      const Expr& atom = expressions_[literal];
      if (!is_comparison(atom.op) ||
          expressions_[atom.operands.front()].type != FieldType::floating)
        continue;
      for (const ExprId leaf : expressions_.leaves(literal)) {
        if (expressions_[leaf].type == FieldType::integer && is_hidden(expressions_[leaf]) &&
            (substitute_bound(leaf) || drop_if_unbounded(leaf, 1) || drop_if_unbounded(leaf, -1)))
          return true;
      }
    }
    return false;
  }

  ExprId plus(ExprId term, std::int64_t step) {
    return expressions_.make(Op::add, {term, expressions_.literal(step)});
  }

  /// Tries to replace `unknown` by an int that it is compared with, or by that int plus or minus
  /// one, so that the cube still holds in the model. Returns whether it did.
  bool substitute_bound(ExprId unknown) {
    const ExprId whole = expressions_.all(cube_);
    for (const ExprId literal : expressions_.conjuncts(whole)) {
      const auto& sides = expressions_[literal].operands;
      if (!llvm::is_contained(sides, unknown)) continue;
      const ExprId bound = sides.front() == unknown ? sides.back() : sides.front();
      for (const ExprId value : {bound, plus(bound, -1), plus(bound, 1)}) {
        const ExprId tried = replaced(whole, unknown, value);
        if (expressions_.leaves(value).contains(unknown) || !holds(tried)) continue;
        cube_ = expressions_.conjuncts(tried);
        return true;
      }
    }
    return false;
  }

  /// Drops the literals that mention `unknown` if adding `step` to it strictly weakens each of
  /// them, since a value far enough in that direction then satisfies them all. Returns whether it
  /// did.
  bool drop_if_unbounded(ExprId unknown, std::int64_t step) {
    Cube rest;
    for (const ExprId literal : cube_) {
      const ExprId next = replaced(literal, unknown, plus(unknown, step));
      if (next == literal) {
        rest.push_back(literal);
      } else if (divides(literal) || Implicant(session_, literal, next) ||
                 !Implicant(session_, next, literal)) {
        return false;
      }
    }
    cube_ = rest;
    return true;
  }

  /// Whether `literal` has an integer division, a remainder or a mask.
  bool divides(ExprId literal) {
    Encoding alone(session_, 0);
    alone(literal);
    return !alone.definitions().empty();
  }

  /// Simplifies the arithmetic that substitution leaves behind: `x + 1 > 3` becomes `x > 2`.
  ExprId normalized(ExprId literal) {
    const Expr& atom = expressions_[literal];
    const bool is_plain = llvm::all_of(
        atom.operands, [&](ExprId each) { return expressions_[each].operands.empty(); });
    if (is_plain || !is_comparison(atom.op) || !is_arithmetic(literal)) return literal;
    Encoding alone(session_, 0);
    const z3::expr encoded = alone(literal);
    return alone.definitions().empty() ? decode_formula(session_, alone, encoded) : literal;
  }

  /// Eliminates the hidden numbers of `cube` with Z3's model-based projection.
  ExprId project_numbers(ExprId cube, llvm::function_ref<bool(ExprId)> hides) {
    Encoding encode(session_, 0);
    z3::solver& solver = session_.shared_solver();
    const SolverScope scope(solver);
    z3::expr body = encode(cube);
    body = body && z3::mk_and(encode.definitions());
    solver.add(body);

    // Substitution may have made quotients for which our model has no value. So fix the leaves at
    // their values in it, and solve again for a model that has the quotients too.
    std::vector<Z3_app> bound;
    for (const z3::expr& each : encode.constants()) {
      const ExprId meaning = encode.meaning(each);
      if (hides(meaning)) bound.push_back(Z3_to_app(each.ctx(), each));
      if (expressions_[meaning].operands.empty()) solver.add(each == model_->eval(each, true));
    }
    if (!session_.check(solver)) throw Undecided();
    z3::context& context = session_.context();
    const z3::model model = solver.get_model();
    Z3_ast projected = Z3_qe_model_project(context, model, static_cast<unsigned>(bound.size()),
                                           bound.data(), body);
    if (Z3_get_error_code(context) != Z3_OK) throw Undecided(Undecided::Cause::no_formula);
    return decode_formula(session_, encode, z3::expr(context, projected));
  }

  Z3Session& session_;
  Expressions& expressions_;
  Encoding encode_;
  std::optional<z3::model> model_;
  Cube cube_;
};

}  // namespace

ExprId Solver::eliminate(ExprId formula, IsHidden is_hidden) {
  constexpr std::size_t most_cubes = 128;
  // Only the conjuncts that have a hidden leaf need to be rewritten.
  std::array<Cube, 2> halves;
  for (const ExprId conjunct : expressions_.conjuncts(formula)) {
    const bool hides = expressions_.has_leaf(conjunct, is_hidden);
    halves.at(hides ? 1 : 0).push_back(conjunct);
  }
  if (halves[1].empty()) return formula;

  const ExprId rest = expressions_.all(halves[1]);
  if (!expressions_.has_leaf(rest, [&](const Expr& leaf) { return !is_hidden(leaf); }))
    return is_satisfiable(rest) ? expressions_.all(halves[0]) : ExprId::no;
  Cube cubes;
  while (Implicant next{session(), rest, expressions_.any(cubes)}) {
    if (cubes.size() == most_cubes) throw Undecided(Undecided::Cause::no_formula);
    cubes.push_back(next.project(is_hidden));
  }
  halves[0].push_back(expressions_.any(cubes));
  return expressions_.all(halves[0]);
}

/// Drops each literal without which the cube still implies `formula`. Two bounds that leave one
/// value become an equation.
ExprId Solver::prime_implicant(Cube literals, ExprId formula) {
  for (std::size_t i = literals.size(); i-- > 0;) {
    const ExprId tried = std::exchange(literals[i], ExprId::yes);
    if (!entails(expressions_.all(literals), formula)) literals[i] = tried;
  }
  for (ExprId& literal : literals) {
    const Expr& bound = expressions_[literal];
    if (bound.op != Op::at_least && bound.op != Op::at_most) continue;
    const ExprId equation = expressions_.make(Op::equal, bound.operands);
    if (!entails(expressions_.all(literals), equation)) continue;
    literal = equation;
    return prime_implicant(literals, formula);
  }
  return expressions_.all(literals);
}

/// Weakens each comparison of `cube` as far as it can while the cube still implies `formula`. This
/// is what turns `x == 0 or x > 0` into `x >= 0`.
ExprId Solver::widened(ExprId cube, ExprId formula) {
  Cube literals = expressions_.conjuncts(cube);
  for (ExprId& literal : literals) {
    for (const ExprId weaker : weaker_comparisons(expressions_, literal)) {
      const ExprId own = std::exchange(literal, weaker);
      if (entails(expressions_.all(literals), formula) && !entails(expressions_.all(literals), own))
        break;
      literal = own;
    }
  }
  return expressions_.all(literals);
}

/// Returns one cube that is equivalent to `formula`, if the bounds that all the `cubes` share make
/// one. For example, `x == 1 or x == 2 or x == 3` becomes `x >= 1 and x <= 3`.
std::optional<ExprId> Solver::hull(llvm::ArrayRef<ExprId> cubes, ExprId formula) {
  Cube bounds;
  for (const ExprId cube : cubes) {
    for (const ExprId literal : expressions_.conjuncts(cube)) {
      bounds.push_back(literal);
      llvm::append_range(bounds, weaker_comparisons(expressions_, literal));
    }
  }
  bounds = expressions_.conjuncts(expressions_.all(bounds));
  llvm::erase_if(bounds, [&](ExprId bound) { return !entails(formula, bound); });
  return entails(expressions_.all(bounds), formula)
             ? std::optional(prime_implicant(bounds, formula))
             : std::nullopt;
}

/// Returns the disjunction of the cubes, with their common literals factored out in front.
ExprId Solver::factored(llvm::ArrayRef<ExprId> cubes) {
  if (cubes.empty()) return ExprId::no;
  Cube common = expressions_.conjuncts(cubes.front());
  for (const ExprId cube : cubes) {
    const Cube own = expressions_.conjuncts(cube);
    llvm::erase_if(common, [&](ExprId literal) { return !llvm::is_contained(own, literal); });
  }
  Cube rests;
  for (const ExprId cube : cubes) {
    Cube own = expressions_.conjuncts(cube);
    llvm::erase_if(own, [&](ExprId literal) { return llvm::is_contained(common, literal); });
    rests.push_back(expressions_.all(own));
  }
  common.push_back(expressions_.any(rests));
  return expressions_.all(common);
}

ExprId Solver::simplify(ExprId formula) {
  constexpr std::size_t most_cubes = 64;
  if (formula <= ExprId::yes) return formula;
  Cube cubes;
  while (const Implicant next{session(), formula, expressions_.any(cubes)}) {
    if (cubes.size() == most_cubes) return formula;
    cubes.push_back(widened(prime_implicant(next.cube(), formula), formula));
  }
  for (ExprId& cube : cubes) {
    const ExprId tried = std::exchange(cube, ExprId::no);
    if (!entails(tried, expressions_.any(cubes))) cube = tried;
  }
  llvm::erase(cubes, ExprId::no);
  if (const std::optional<ExprId> one = cubes.size() > 1 ? hull(cubes, formula) : std::nullopt)
    cubes = {*one};

  // Sort by the order in which the variables are declared, and then by expression id, so that the
  // text does not depend on which model Z3 found first.
  const auto place = [&](ExprId id) {
    std::uint32_t first = ~0U;
    for (const ExprId leaf : expressions_.leaves(id))
      first = std::min(first, expressions_[leaf].number);
    return std::pair(first, id);
  };
  for (ExprId& cube : cubes) {
    Cube literals = expressions_.conjuncts(cube);
    std::ranges::sort(literals, {}, place);
    cube = expressions_.all(literals);
  }
  std::ranges::sort(cubes, {}, [&](ExprId cube) {
    std::vector<std::pair<std::uint32_t, ExprId>> places;
    for (const ExprId literal : expressions_.conjuncts(cube)) places.push_back(place(literal));
    return places;
  });
  const ExprId simple = factored(cubes);
  return expressions_[simple].size <= expressions_[formula].size ? simple : formula;
}

}  // namespace gtc

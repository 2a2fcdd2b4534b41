// The layer directly above Z3: a context with a budget of steps, and the translation of expressions
// into Z3's terms and of its models into literals.
#pragma once

#include <z3++.h>

#include <cstdint>
#include <map>
#include <string>

#include "compiler/solver/solver.h"
#include "compiler/solver/string_numbers.h"

namespace gtc {

/// A Z3 context, and a count of the steps that have been spent in it.
class Z3Session {
 public:
  /// `max_effort` is the budget, in millions of Z3's steps.
  Z3Session(const Protocol& protocol, std::size_t max_effort);

  const Protocol& protocol() const { return protocol_; }
  z3::context& context() { return context_; }
  z3::solver make_solver();
  /// A solver for single questions, which saves making one each time. Use it within a SolverScope,
  /// so that it is empty again afterwards.
  z3::solver& shared_solver() { return shared_; }

  /// Restores the whole budget.
  void renew() { spent_ = 0; }
  /// Counts steps that were taken outside Z3. Throws Undecided if that exhausts the budget.
  void spend(std::uint64_t steps);
  /// Limits the next call of Z3 to 1 / `parts` of the remaining budget. Throws Undecided if none
  /// remains.
  void limit_next_call(std::uint64_t parts);
  /// Calls `ask`, and silently abandons it once it has spent 1 / `parts` of the whole budget.
  void try_within(std::uint64_t parts, llvm::function_ref<void()> ask);
  /// Adds the steps that Z3 has taken to those spent. Call it after each call of Z3.
  void count_spent();
  /// Whether the assertions of `solver` are satisfiable. Throws Undecided if the budget runs out.
  bool check(z3::solver& solver);
  /// Returns a model of `solver`, whose last check must have succeeded. It searches briefly for one
  /// in which int64 and double hold the `constants` exactly, so that a log can carry them, and
  /// otherwise returns the model that the check found.
  z3::model representable_model(z3::solver& solver, const z3::expr_vector& constants);

  z3::sort sort_of(FieldType type);
  z3::expr encode(const Literal& literal);
  z3::expr starts_with(const z3::expr& string, const std::string& prefix);
  /// Converts a value of a model. A number that does not fit its type becomes the nearest that
  /// does, and a string that the spec does not mention gets an invented text.
  Literal decode(const z3::expr& value, FieldType type);

 private:
  const Protocol& protocol_;
  z3::context context_;
  z3::solver shared_;
  std::uint64_t budget_;
  std::uint64_t spent_ = 0;
  /// Z3's count of steps when it was last read. It wraps round at 32 bits.
  std::uint32_t counted_ = 0;
  StringNumbers strings_;
};

/// Translates expressions into Z3's terms. Each variable and event part becomes a Z3 constant.
/// Encodings with different `step` numbers use different constants, so that one formula can relate
/// the values at several steps of a run.
class Encoding {
 public:
  Encoding(Z3Session& session, std::size_t step);

  z3::expr operator()(ExprId id);
  /// The constraints that the caller must assert along with the translated terms. Each integer
  /// quotient is translated to a new constant, and these define it.
  const z3::expr_vector& definitions() const { return definitions_; }
  const z3::expr_vector& constants() const { return constants_; }
  /// Returns the variable, event part or quotient that a constant stands for.
  ExprId meaning(const z3::expr& constant) const { return meanings_.at(constant.id()); }

  /// These return the value in `model` of every variable, and of every event part.
  Literals variables_in(const z3::model& model);
  Literals parts_in(const z3::model& model);

 private:
  z3::expr constant(ExprId id);
  z3::expr quotient(ExprId id, const z3::expr& dividend, const z3::expr& divisor);
  z3::expr masked(ExprId number, std::int64_t mask);
  z3::expr rounded_down(ExprId number, unsigned bits);
  z3::expr translate(ExprId id);

  Z3Session& session_;
  Expressions& expressions_;
  std::size_t step_;
  std::map<ExprId, z3::expr> known_;
  std::map<unsigned, ExprId> meanings_;
  z3::expr_vector definitions_;
  z3::expr_vector constants_;
};

/// Returns `formula` as an expression. All its constants must come from `encoding`. Throws
/// Undecided if it has an operator that expressions lack, or a number beyond 64 bits.
ExprId decode_formula(Z3Session& session, const Encoding& encoding, const z3::expr& formula);

/// While this object lives, assertions go into a new scope of the solver. Its destructor removes
/// them.
class SolverScope {
 public:
  explicit SolverScope(z3::solver& solver) : solver_(solver) { solver_.push(); }
  SolverScope(const SolverScope&) = delete;
  SolverScope& operator=(const SolverScope&) = delete;
  ~SolverScope() { Z3_solver_pop(solver_.ctx(), solver_, 1); }

 private:
  z3::solver& solver_;
};

}  // namespace gtc

// Z3 itself: our expressions in its terms, its models in ours, and what it has spent.
#pragma once

#include <z3++.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "compiler/solver/solver.h"

namespace gtc {

class Z3Session {
 public:
  /// `max_effort` is in millions of steps.
  Z3Session(const Protocol& protocol, std::size_t max_effort);

  const Protocol& protocol() const { return protocol_; }
  z3::context& context() { return context_; }
  z3::solver make_solver();
  /// One that is empty between questions.
  z3::solver& shared_solver() { return shared_; }

  void renew() { spent_ = 0; }
  /// Lets the next call take one part in `parts` of what is left.
  void allot(std::uint64_t parts);
  /// Calls `ask`, and cuts it short when it has spent one part in `parts` of the budget.
  void try_within(std::uint64_t parts, llvm::function_ref<void()> ask);
  /// After a call to Z3.
  void account();
  bool check(z3::solver& solver);
  /// After a check that said yes. A model in which `constants` are exact as doubles and ints, if
  /// one is quickly found.
  z3::model tidy_model(z3::solver& solver, const z3::expr_vector& constants);

  z3::sort sort_of(FieldType type);
  z3::expr encode(const Literal& literal);
  /// A number that does not fit becomes the nearest that does.
  Literal decode(const z3::expr& value, FieldType type);

 private:
  const Protocol& protocol_;
  z3::context context_;
  z3::solver shared_;
  std::uint64_t budget_;
  std::uint64_t spent_ = 0;
  /// Z3's own count, which wraps round.
  std::uint32_t counted_ = 0;
  /// Strings are only ever compared for equality, so each is a number.
  std::map<std::string, std::int64_t> numbers_;
  std::map<std::int64_t, std::string> strings_;
};

/// Expressions at one moment of a run, whose number sets its constants apart from the others'.
class Encoding {
 public:
  Encoding(Z3Session& session, std::size_t moment);

  z3::expr operator()(ExprId id);
  /// What must be asserted beside them: a quotient is a constant, which these define.
  const z3::expr_vector& definitions() const { return definitions_; }
  const z3::expr_vector& constants() const { return constants_; }
  /// The leaf or quotient that a constant stands for.
  ExprId meaning(const z3::expr& constant) const { return meanings_.at(constant.id()); }

  Literals variables_in(const z3::model& model);
  Literals parts_in(const z3::model& model);

 private:
  z3::expr constant(ExprId id);
  z3::expr quotient(ExprId id, const z3::expr& dividend, const z3::expr& divisor);
  z3::expr translate(ExprId id);

  Z3Session& session_;
  Expressions& expressions_;
  std::size_t moment_;
  std::map<ExprId, z3::expr> known_;
  std::map<unsigned, ExprId> meanings_;
  z3::expr_vector definitions_;
  z3::expr_vector constants_;
};

/// Takes back what is added to a solver while it lasts.
class Assumed {
 public:
  explicit Assumed(z3::solver& solver) : solver_(solver) { solver_.push(); }
  Assumed(const Assumed&) = delete;
  Assumed& operator=(const Assumed&) = delete;
  ~Assumed() { Z3_solver_pop(solver_.ctx(), solver_, 1); }

 private:
  z3::solver& solver_;
};

}  // namespace gtc

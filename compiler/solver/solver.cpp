// Solver's functions for satisfiability. Elimination and simplification are in rewrite.cpp, and the
// searches for paths in paths.cpp.
#include "compiler/solver/solver.h"

#include "compiler/solver/ranges.h"
#include "compiler/solver/session.h"
#include "compiler/support/text.h"

namespace gtc {

Undecided::Undecided(Cause cause)
    : Failure(Code::undecided,
              cause == Cause::budget
                  ? "the solver ran out of its budget"
                  : "no condition on the variables alone says when some event can happen",
              cause == Cause::budget
                  ? "state what the loops keep true in an `invariant`, raise `--max-effort`"
                  : "look for an int field that floats bound from both sides, or for constants "
                    "near 64 bits") {}

Diagnostic Undecided::explain(std::string_view subject, Span span) const {
  return {.code = Code::undecided,
          .message = concat(subject, " was not decided: ", what()),
          .marks = {{span}},
          .help = diagnostic().help + ", or write `allow undecided;`"};
}

Solver::Solver(const Protocol& protocol, const Budget& budget)
    : protocol_(protocol), expressions_(protocol.expressions), max_effort_(budget.max_effort) {}

Solver::~Solver() = default;

Z3Session& Solver::session() {
  if (!session_) session_ = std::make_unique<Z3Session>(protocol_, max_effort_);
  return *session_;
}

void Solver::renew() {
  if (session_) session_->renew();
}

void Solver::try_within_half(llvm::function_ref<void()> ask) { session().try_within(2, ask); }

bool Solver::is_satisfiable(ExprId formula) {
  if (formula <= ExprId::yes) return formula == ExprId::yes;
  if (const auto known = is_satisfiable_.find(index(formula)); known != is_satisfiable_.end())
    return known->second;
  if (const Answer answer = is_satisfiable_by_ranges(expressions_, formula);
      answer != Answer::unknown) {
    // This is charged too, since only the budget stops a caller that has exponentially many.
    constexpr std::uint64_t effort_per_question = 50;
    session().spend(effort_per_question + expressions_[formula].size);
    return is_satisfiable_[index(formula)] = answer == Answer::yes;
  }
  z3::solver& solver = session().shared_solver();
  const SolverScope scope(solver);
  Encoding encode(session(), 0);
  solver.add(encode(formula));
  solver.add(encode.definitions());
  const bool answer = session().check(solver);
  return is_satisfiable_[index(formula)] = answer;
}

std::optional<Solution> Solver::solve(ExprId formula, llvm::ArrayRef<gt::Value> variables) {
  z3::solver& solver = session().shared_solver();
  const SolverScope scope(solver);
  Encoding encode(session(), 0);
  solver.add(encode(formula));
  solver.add(encode.definitions());
  z3::expr_vector free(session().context());
  for (const z3::expr& each : encode.constants()) {
    const Expr& leaf = expressions_[encode.meaning(each)];
    if (leaf.op == Op::variable && !variables.empty()) {
      solver.add(each == session().encode(to_literal(variables[leaf.number], leaf.type)));
    } else {
      free.push_back(each);
    }
  }
  if (!session().check(solver)) return std::nullopt;
  const z3::model model = session().representable_model(solver, free);
  return Solution{encode.variables_in(model), encode.parts_in(model)};
}

}  // namespace gtc

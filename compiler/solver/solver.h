// The interface to the SMT solver: satisfiability, quantifier elimination and simplification of
// conditions, and paths through a graph whose edges have conditions. The solver's ints and floats
// are unbounded integers and exact reals. This header does not expose Z3.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "compiler/automata/automaton.h"
#include "compiler/automata/difference.h"
#include "compiler/model/evaluate.h"
#include "compiler/support/limits.h"

namespace gtc {

/// Thrown when the solver cannot answer: it ran out of its budget, or the answer cannot be written
/// as one of our expressions. The caller knows what was being checked, and reports it with
/// explain().
class Undecided : public Failure {
 public:
  enum class Cause : std::uint8_t { budget, no_formula };
  explicit Undecided(Cause cause = Cause::budget);

  /// Returns the error `undecided` for a `subject` such as "the check for `stuck`".
  Diagnostic explain(std::string_view subject, Span span) const;
};

/// Values that satisfy a formula: one for each variable of the protocol, and one for each part of
/// an event (see EventPart).
struct Solution {
  Literals variables;
  Literals parts;
};

/// Asks whether some path from state 0 of a graph reaches a goal. A path can take a transition only
/// if its condition holds, and then makes its assignments.
struct PathQuestion {
  struct Transition {
    StateId source;
    Edge edge;
    ExprId condition;
    const Assignments* assignments;
  };

  /// The condition that the variables meet in state 0.
  ExprId start;
  /// The transitions, which must be sorted by source.
  std::vector<Transition> transitions = {};
  /// The states in which a path may end, each with the condition that the variables must meet
  /// there.
  std::map<StateId, ExprId> goals = {};
};

/// A path from state 0, with the values of the variables at its start and end, and the values of
/// each event on the way.
struct Run {
  struct Step {
    Edge edge;
    Literals parts;
  };

  Literals start;
  std::vector<Step> steps = {};
  Literals end = {};
  /// False if the search for a shorter run gave up.
  bool is_shortest = true;

  StateId last() const { return steps.empty() ? Automaton::initial : steps.back().edge.target; }
};

class Z3Session;

/// Answers questions about the expressions of one protocol. Z3 is started by the first question
/// that needs it, so a spec without data never pays for it.
///
/// All questions since the last renew() share one budget, and throw Undecided once it is spent. The
/// budget counts Z3's steps rather than seconds, so that a verdict does not depend on the machine.
class Solver {
 public:
  Solver(const Protocol& protocol, const Budget& budget);
  ~Solver();

  /// Restores the whole budget. Each check calls this before it begins.
  void renew();

  /// Calls `ask`, and abandons it without an error once it has spent half of the whole budget.
  void try_within_half(llvm::function_ref<void()> ask);

  /// Whether some values make `formula` true. Answers are cached.
  bool is_satisfiable(ExprId formula);
  bool entails(ExprId premise, ExprId conclusion) {
    return !is_satisfiable(expressions_.all({premise, expressions_.negation(conclusion)}));
  }
  /// Returns values that satisfy `formula`, if there are any, preferring numbers that int64 and
  /// double hold exactly. `variables` is either empty, or fixes the value of every variable.
  std::optional<Solution> solve(ExprId formula, llvm::ArrayRef<gt::Value> variables = {});

  /// Existential quantifier elimination. Returns a formula without the hidden leaves (variables or
  /// event parts) that holds exactly when some values of those leaves satisfy `formula`.
  ExprId eliminate(ExprId formula, llvm::function_ref<bool(const Expr&)> is_hidden);
  /// Returns an equivalent formula that is easier to read: an `or` of `and`s without redundant
  /// terms. Returns `formula` itself if that form would be larger.
  ExprId simplify(ExprId formula);

  /// Whether a path of any length reaches a goal. It spends at most half of the remaining budget,
  /// and answers `unknown` if that is not enough, so that the caller can try another method.
  Answer has_path(const PathQuestion& question);
  /// Returns a shortest run to a goal, if there is one of at most `most` steps.
  std::optional<Run> shortest_path(const PathQuestion& question, std::size_t most);
  /// Like shortest_path(), but tries only a few steps with a small share of the budget, and never
  /// throws Undecided. An empty result proves nothing.
  std::optional<Run> short_path(const PathQuestion& question);

 private:
  Z3Session& session();
  ExprId prime_implicant(llvm::SmallVector<ExprId> literals, ExprId formula);
  ExprId widened(ExprId cube, ExprId formula);
  std::optional<ExprId> hull(llvm::ArrayRef<ExprId> cubes, ExprId formula);
  ExprId factored(llvm::ArrayRef<ExprId> cubes);

  const Protocol& protocol_;
  Expressions& expressions_;
  std::size_t max_effort_;
  std::unique_ptr<Z3Session> session_;
  llvm::DenseMap<std::uint32_t, bool> is_satisfiable_;
};

}  // namespace gtc

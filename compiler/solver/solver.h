// Questions about conditions, over unbounded integers and reals.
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

/// The solver gave up. Whoever asked says on what.
class Undecided : public Failure {
 public:
  enum class Cause : std::uint8_t { budget, no_formula };
  explicit Undecided(Cause cause = Cause::budget);

  /// The error for a `subject` such as "the check for `stuck`".
  Diagnostic explain(std::string_view subject, Span span) const;
};

/// A value for each variable, and for each part of an event.
struct Solution {
  Literals variables;
  Literals parts;
};

/// Can a path through a graph of conditions and assignments end in a goal?
struct PathQuestion {
  struct Transition {
    StateId source;
    Edge edge;
    ExprId condition;
    const Assignments* assignments;
  };

  /// Of the variables in state 0.
  ExprId start;
  /// Sorted by source.
  std::vector<Transition> transitions = {};
  std::map<StateId, ExprId> goals = {};
};

/// A path, with values.
struct Run {
  struct Step {
    Edge edge;
    Literals parts;
  };

  Literals start;
  std::vector<Step> steps = {};
  Literals end = {};
  bool is_shortest = true;

  StateId last() const { return steps.empty() ? Automaton::initial : steps.back().edge.target; }
};

class Z3Session;

/// Z3 starts at the first question that needs it. Its budget counts steps and not seconds, so that
/// a verdict repeats. Each function throws Undecided once that is spent.
class Solver {
 public:
  Solver(const Protocol& protocol, const Budget& budget);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  /// Gives the next check the whole budget.
  void renew();

  bool is_satisfiable(ExprId formula);
  bool entails(ExprId premise, ExprId conclusion) {
    return !is_satisfiable(expressions_.all({premise, expressions_.negation(conclusion)}));
  }
  /// If it can, in numbers that a log carries exactly. `variables` fixes all of those, or none.
  std::optional<Solution> solve(ExprId formula, llvm::ArrayRef<gt::Value> variables = {});

  /// What `formula` says of its other leaves, if those that are hidden may have any values.
  ExprId eliminate(ExprId formula, llvm::function_ref<bool(const Expr&)> is_hidden);
  /// The same condition, for people: an `or` of `and`s in which nothing is needless.
  ExprId simplify(ExprId formula);

  /// For paths of any length. It says `unknown` instead of throwing, with half the budget left.
  Answer has_path(const PathQuestion& question);
  /// Among those of up to `most` steps.
  std::optional<Run> shortest_path(const PathQuestion& question, std::size_t most);
  /// The same among paths of a few steps, for a small part of the budget. It may miss one.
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

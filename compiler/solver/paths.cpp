// Solver's searches for paths. Horn clauses decide whether there is a path of any length, and
// unrolling (bounded model checking) finds a shortest one.
#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <deque>
#include <set>
#include <utility>

#include "compiler/solver/session.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using Transition = PathQuestion::Transition;

using Variables = std::set<ExprId>;

Variables all_variables(const Protocol& protocol) {
  Variables all;
  for (const VariableId id : protocol.variables.ids()) all.insert(protocol.expression_of(id));
  return all;
}

/// Returns the variables that can affect the answer: those that a condition or a goal reads, and
/// those whose values are assigned to such variables.
Variables relevant_variables(const Protocol& protocol, const PathQuestion& question) {
  const Expressions& expressions = protocol.expressions;
  Variables found;
  std::set<const Assignments*> assignments;
  for (const auto& [state, goal] : question.goals) expressions.add_leaves(goal, found);
  for (const Transition& each : question.transitions) {
    expressions.add_leaves(each.condition, found);
    assignments.insert(each.assignments);
  }
  for (std::size_t known = 0; std::exchange(known, found.size()) < found.size();) {
    for (const Assignments* together : assignments) {
      for (const auto [variable, value] : *together) {
        if (found.contains(protocol.expression_of(variable))) expressions.add_leaves(value, found);
      }
    }
  }
  std::erase_if(found, [&](ExprId leaf) { return expressions[leaf].reads_event; });
  return found;
}

z3::expr_vector values_after(Z3Session& session, Encoding& encode, const Variables& variables,
                             const Assignments& assignments = {}) {
  z3::expr_vector values(session.context());
  for (const ExprId variable : variables)
    values.push_back(encode(session.protocol().expressions.after(assignments, variable)));
  return values;
}

z3::expr are_equal(const z3::expr_vector& first, const z3::expr_vector& second) {
  z3::expr_vector equations(first.ctx());
  for (int i = 0; i < static_cast<int>(first.size()); ++i)
    equations.push_back(first[i] == second[i]);
  return z3::mk_and(equations);
}

/// A PathQuestion as constrained Horn clauses, for Z3's Spacer engine. Each state has a relation
/// that holds of the values with which it is reached, and each transition is a rule.
class HornClauses {
 public:
  HornClauses(Z3Session& session, Variables variables)
      : session_(session),
        variables_(std::move(variables)),
        context_(session.context()),
        engine_(context_),
        sorts_(context_),
        goal_(context_.function("goal", 0, nullptr, context_.bool_sort())) {
    z3::params parameters(context_);
    parameters.set("engine", "spacer");
    // Z3 4.8.12 slices away `n` from `n = n + 1, b = b or n + 1 < 0`, and then finds a path that
    // sets `b`. The variables that cannot matter have been left out already.
    parameters.set("xform.slice", false);
    engine_.set(parameters);
    engine_.register_relation(goal_);
    for (const ExprId variable : variables_)
      sorts_.push_back(session.sort_of(session.protocol().expressions[variable].type));
  }

  Answer answer(const PathQuestion& question) {
    Encoding first(session_, 0);
    add_rule(first, first(question.start), at(Automaton::initial, first));
    for (const Transition& each : question.transitions) {
      Encoding now(session_, 0);
      const z3::expr body = at(each.source, now) && now(each.condition);
      add_rule(now, body, at(each.edge.target, now, *each.assignments));
    }
    for (const auto& [state, goal] : question.goals) {
      Encoding now(session_, 0);
      add_rule(now, at(state, now) && now(goal), goal_());
    }

    // The C++ wrapper would throw when the budget runs out. And Z3_fixedpoint_query, which starts
    // at level 0 too, would take over the process's handler for SIGINT.
    session_.limit_next_call(2);
    const Z3_lbool result = Z3_fixedpoint_query_from_lvl(context_, engine_, goal_(), 0);
    session_.count_spent();
    if (result == Z3_L_UNDEF) return Answer::unknown;
    return result == Z3_L_TRUE ? Answer::yes : Answer::no;
  }

 private:
  z3::expr at(StateId state, Encoding& encode, const Assignments& assignments = {}) {
    const auto [entry, is_new] = relations_.try_emplace(
        state, context_.function(concat("at", index(state)).c_str(), sorts_, context_.bool_sort()));
    if (is_new) engine_.register_relation(entry->second);
    return entry->second(values_after(session_, encode, variables_, assignments));
  }

  void add_rule(const Encoding& encoding, const z3::expr& body, const z3::expr& head) {
    z3::expr rule = z3::implies(body && z3::mk_and(encoding.definitions()), head);
    if (!encoding.constants().empty()) rule = z3::forall(encoding.constants(), rule);
    engine_.add_rule(rule, context_.int_symbol(rule_count_++));
  }

  Z3Session& session_;
  Variables variables_;
  z3::context& context_;
  z3::fixedpoint engine_;
  z3::sort_vector sorts_;
  z3::func_decl goal_;
  std::map<StateId, z3::func_decl> relations_;
  int rule_count_ = 0;
};

/// Bounded model checking. One formula describes all the paths of a given length, and is extended
/// by a step until a path ends in a goal. The first run found is therefore a shortest one.
class Unrolling {
 public:
  Unrolling(Z3Session& session, const PathQuestion& question)
      : session_(session),
        question_(question),
        variables_(all_variables(session.protocol())),
        solver_(session.make_solver()) {
    assert(std::ranges::is_sorted(question.transitions, {}, &Transition::source) &&
           "transitions are looked up by their source");
    Frame& first = frames_.emplace_back(session, 0);
    first.is_at.emplace(Automaton::initial, first.encode(question.start));
  }

  std::optional<Run> search(std::size_t most) {
    for (; frames_.size() <= most + 1 && !frames_.back().is_at.empty(); extend()) {
      if (std::optional<Run> run = end_here()) return run;
    }
    return std::nullopt;
  }

 private:
  /// The part of the formula that describes the paths after a given number of steps.
  struct Frame {
    Frame(Z3Session& session, std::size_t number) : encode(session, number) {}

    Encoding encode;
    /// For each state that the graph can be in by then, the condition that the path is in it.
    std::map<StateId, z3::expr> is_at;
    /// The transitions from the previous frame, each with the condition that the path takes it.
    std::vector<std::pair<const Transition*, z3::expr>> arrivals;
  };

  /// Returns a run that reaches a goal in the last frame, if there is one.
  std::optional<Run> end_here() {
    Frame& now = frames_.back();
    std::map<StateId, z3::expr> ends;
    z3::expr_vector any(session_.context());
    for (const auto& [state, is_at] : now.is_at) {
      const auto goal = question_.goals.find(state);
      if (goal != question_.goals.end())
        any.push_back(ends.emplace(state, is_at && now.encode(goal->second)).first->second);
    }
    if (ends.empty()) return std::nullopt;
    solver_.add(now.encode.definitions());
    const SolverScope scope(solver_);
    solver_.add(z3::mk_or(any));
    if (!session_.check(solver_)) return std::nullopt;

    z3::expr_vector constants(session_.context());
    for (const Frame& each : frames_) {
      for (const z3::expr& constant : each.encode.constants()) constants.push_back(constant);
    }
    const z3::model model = session_.representable_model(solver_, constants);
    const auto holds = [&](const auto& entry) { return model.eval(entry.second, true).is_true(); };
    Run run{frames_.front().encode.variables_in(model), {}, now.encode.variables_in(model)};
    StateId state = llvm::find_if(ends, holds)->first;
    for (std::size_t i = frames_.size() - 1; i > 0; --i) {
      const Transition* taken = llvm::find_if(frames_[i].arrivals, [&](const auto& arrival) {
                                  return arrival.first->edge.target == state && holds(arrival);
                                })->first;
      run.steps.push_back({taken->edge, frames_[i - 1].encode.parts_in(model)});
      state = taken->source;
    }
    assert(state == Automaton::initial && "the steps of a model lead back to the start");
    std::ranges::reverse(run.steps);
    return run;
  }

  void extend() {
    Frame& now = frames_.back();
    Frame& next = frames_.emplace_back(session_, frames_.size());
    const z3::expr_vector variables = values_after(session_, next.encode, variables_);
    std::map<StateId, z3::expr_vector> ways;
    for (const auto& [state, is_at] : now.is_at) {
      for (const Transition& each :
           std::ranges::equal_range(question_.transitions, state, {}, &Transition::source)) {
        session_.limit_next_call(1);
        const z3::expr taken =
            is_at && now.encode(each.condition) &&
            are_equal(variables, values_after(session_, now.encode, variables_, *each.assignments));
        next.arrivals.emplace_back(&each, taken);
        ways.try_emplace(each.edge.target, session_.context()).first->second.push_back(taken);
      }
    }
    solver_.add(now.encode.definitions());
    for (const auto& [state, any] : ways) {
      const z3::expr is_at =
          session_.context().bool_const(concat("at", index(state), "_", frames_.size()).c_str());
      solver_.add(z3::implies(is_at, z3::mk_or(any)));
      next.is_at.emplace(state, is_at);
    }
  }

  Z3Session& session_;
  const PathQuestion& question_;
  Variables variables_;
  z3::solver solver_;
  std::deque<Frame> frames_;
};

}  // namespace

Answer Solver::has_path(const PathQuestion& question) {
  // Spacer does not count the work of preparing its clauses, so the budget would not bound it.
  constexpr std::size_t most_transitions = 3000;
  if (question.transitions.size() > most_transitions) return Answer::unknown;
  return HornClauses(session(), relevant_variables(protocol_, question)).answer(question);
}

std::optional<Run> Solver::shortest_path(const PathQuestion& question, std::size_t most) {
  return Unrolling(session(), question).search(most);
}

std::optional<Run> Solver::short_path(const PathQuestion& question) {
  constexpr std::size_t few_steps = 8;
  constexpr std::uint64_t parts = 32;
  std::optional<Run> run;
  session().try_within(parts, [&] { run = shortest_path(question, few_steps); });
  return run;
}

}  // namespace gtc

#include "compiler/checks/data_checks.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/checks/dead_branches.h"
#include "compiler/checks/warnings.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The conflicts that are collected. The one with the shortest run is reported.
constexpr std::size_t most_conflicts = 64;

class DataChecks {
 public:
  DataChecks(PackedSystem& system, TransitionSystem& part, bool needs_automaton,
             const Budget& budget, Diagnostics& diagnostics)
      : conditions_(system, budget),
        protocol_(system.protocol()),
        expressions_(protocol_.expressions),
        needs_automaton_(needs_automaton),
        budget_(budget),
        diagnostics_(diagnostics),
        explored_(explore(part, budget)),
        explainer_(conditions_, explored_, budget) {}

  DataVerdict run() && {
    if (!attempt(Code::assume, &DataChecks::check_assumptions)) return std::move(verdict_);
    attempt(Code::invariant, &DataChecks::check_invariants);
    attempt(Code::nondeterministic, &DataChecks::check_determinism);
    if (!merged_) return std::move(verdict_);

    reachability_.emplace(conditions_, merged_->graph, known_);
    attempt(Code::deadlock, &DataChecks::check_deadlock);
    attempt(Code::stuck, &DataChecks::check_stuck);
    attempt(Code::dead, &DataChecks::check_dead);
    attempt(Code::bypass, &DataChecks::check_bypasses);
    verdict_.known = known_;
    if (is_deterministic_) verdict_.automaton = minimize(std::move(merged_->graph));
    return std::move(verdict_);
  }

  /// Runs the checks for which a fault in a part of the system is a fault of the whole. Throws
  /// Undecided.
  std::optional<Fault> run_on_part() && {
    if (!diagnostics_.allows(Code::invariant)) check_invariants();
    if (!verdict_.fault && !diagnostics_.allows(Code::nondeterministic)) check_conflicts_in_part();
    if (verdict_.fault) {  // the part's state numbers mean nothing to the caller
      verdict_.fault->state.reset();
      verdict_.fault->edges.clear();
    }
    return std::move(verdict_.fault);
  }

 private:
  /// Runs a check with a fresh budget, and returns whether it passed. It is skipped after an error,
  /// or if the spec allows its fault. The determinism check runs even if allowed, since it builds
  /// the graph for the later checks.
  bool attempt(Code code, void (DataChecks::*check)()) {
    if (verdict_.fault || (diagnostics_.allows(code) && code != Code::nondeterministic))
      return false;
    try {
      conditions_.solver.renew();
      (this->*check)();
      return !verdict_.fault;
    } catch (const Undecided& why) {
      give_up(code, why);
      return false;
    }
  }

  void give_up(Code code, const Undecided& why) {
    if (code == Code::dead || code == Code::bypass) {
      warn_of_unchecked(protocol_, {code}, why.what(), diagnostics_);
      return;
    }
    Diagnostic error = why.explain(concat("the check for ", ticked(name(code))),
                                   code == Code::invariant ? protocol_.invariants.front().span
                                                           : protocol_.terms[protocol_.main].span);
    if (needs_automaton_ && (code == Code::assume || code == Code::nondeterministic)) {
      error.help += " and use `--engine lazy`";
      diagnostics_.report_even_if_allowed(std::move(error));
    } else {
      diagnostics_.report(std::move(error));
    }
  }

  void fail(Fault fault) {
    diagnostics_.report_even_if_allowed(fault.error);
    verdict_.fault = std::move(fault);
  }

  void check_assumptions() {
    if (std::optional<Diagnostic> error = find_contradiction(protocol_, conditions_.solver))
      fail({std::move(*error)});
  }

  /// Whether `invariant` holds at the start and every label preserves it, in whichever state the
  /// label is taken. If so, no search is needed.
  bool is_inductive(ExprId invariant) {
    Solver& solver = conditions_.solver;
    return solver.entails(start_condition(protocol_), invariant) &&
           llvm::all_of(conditions_.system.labels(), [&](Label label) {
             const ExprId after =
                 expressions_.after(expressions_[label.action].assignments, invariant);
             return after == invariant ||
                    solver.entails(expressions_.all({invariant, conditions_.of(label)}), after);
           });
  }

  void check_invariants() {
    const ExprId invariant = all_of(protocol_, protocol_.invariants);
    if (!is_inductive(invariant)) {
      const auto is_broken = [&](StateId) { return expressions_.negation(invariant); };
      if (const std::optional<Run> run =
              Reachability(conditions_, explored_.graph, ExprId::yes).find(is_broken))
        fail(explainer_.broken_invariant(*run));
    }
    known_ = invariant;
  }

  std::optional<Exploration> merge(Merging merging) {
    return merge_overlaps(conditions_, explored_.graph, known_, merging, budget_);
  }

  /// Checks determinism, and sets `merged_` unless that fails. A conflict counts if some run
  /// reaches its state and some values that meet the invariants cause it. The run need not have
  /// those values.
  void check_determinism() {
    Exploration possible = merge(Merging::none).value();
    Reachability reachability(conditions_, possible.graph, known_);
    const bool is_allowed = diagnostics_.allows(Code::nondeterministic);
    std::vector<Overlap> conflicts = find_conflicts(possible.graph, reachability, Conflicts::all,
                                                    is_allowed ? 1 : most_conflicts);
    if (!conflicts.empty() && !is_allowed) {
      fail(explain(conflicts, possible, reachability));
      return;
    }

    merged_ = merge(conflicts.empty() ? Merging::first : Merging::subsets);
    is_deterministic_ = merged_.has_value();
    if (is_deterministic_) return;
    if (!needs_automaton_) {
      merged_ = std::move(possible);
      return;
    }
    const std::vector<Overlap> at_once =
        find_conflicts(possible.graph, reachability, Conflicts::of_assignments, most_conflicts);
    Fault fault = explain(at_once.empty() ? conflicts : at_once, possible, reachability);
    if (at_once.empty()) add_note(fault.error, "the two later assign different values");
    fault.error.help =
        "a table has one value for each variable, so tracking both needs `--engine lazy`";
    fail(std::move(fault));
  }

  bool is_reachable(const Overlap& conflict, Reachability& reachability) {
    return reachability.can_reach(
        [&](StateId state) { return expressions_.literal(state == conflict.source); });
  }

  void check_conflicts_in_part() {
    conditions_.solver.renew();
    const Exploration possible = merge(Merging::none).value();
    Reachability reachability(conditions_, possible.graph, known_);
    const std::vector<Overlap> conflicts =
        find_conflicts(possible.graph, reachability, Conflicts::all, 1);
    // find_conflicts() keeps a conflict whose reachability is undecided. Here it must be certain.
    if (!conflicts.empty() && is_reachable(conflicts.front(), reachability))
      fail(explain(conflicts, possible, reachability));
  }

  /// Returns up to `most` conflicts. The first is in a state that is reachable, or that the solver
  /// could not prove unreachable. If the budget runs out, it returns those found so far, and throws
  /// Undecided only if there are none.
  std::vector<Overlap> find_conflicts(const Automaton& graph, Reachability& reachability,
                                      Conflicts which, std::size_t most) {
    std::vector<Overlap> found;
    std::map<StateId, bool> is_reached;
    const auto keep = [&](const Overlap& overlap) {
      const auto [entry, is_new] = is_reached.try_emplace(overlap.source, true);
      // Only the first conflict needs this test. explain() searches for a run to any of the others.
      if (is_new && found.empty())
        entry->second = unless_undecided(true, [&] { return is_reachable(overlap, reachability); });
      if (entry->second) found.push_back(overlap);
      return found.size() < most;
    };
    try {
      visit_conflicts(conditions_, graph, known_, which, keep);
    } catch (const Undecided&) {
      if (found.empty()) throw;
    }
    conditions_.solver.renew();
    return found;
  }

  /// Explains the conflict that has the shortest run, or the first conflict if no run is found.
  Fault explain(const std::vector<Overlap>& conflicts, const Exploration& possible,
                Reachability& reachability) {
    const std::optional<Run> run = unless_undecided(std::optional<Run>(), [&] {
      std::map<StateId, llvm::SmallVector<ExprId>> values;
      for (const Overlap& each : conflicts)
        values[each.source].push_back(conditions_.for_some_event(each.condition));
      return reachability.find([&](StateId state) {
        return values.contains(state) ? expressions_.any(values[state]) : ExprId::no;
      });
    });
    Overlap conflict = conflicts.front();
    if (run) {
      const Values reached = to_values(run->end);
      // Take the best match rather than an exact one, since the run's values may have been rounded.
      conflict = *std::ranges::max_element(conflicts, {}, [&](const Overlap& each) {
        return std::pair(
            each.source == run->last(),
            Evaluator(expressions_, reached).holds(conditions_.for_some_event(each.condition)));
      });
    }
    const Trace trace = trace_to(possible.graph, conflict.source);
    const auto to_own = [&](StateId& state) {
      state = id_at<StateId>(possible.states[index(state)].front());
    };
    to_own(conflict.source);
    for (Edge& edge : conflict.edges) to_own(edge.target);
    return explainer_.conflict(conflict, run, trace, known_);
  }

  template <class Result, class Ask>
  Result unless_undecided(Result otherwise, Ask ask) {
    try {
      return ask();
    } catch (const Undecided&) {
      conditions_.solver.renew();
      return otherwise;
    }
  }

  /// Whether a state of `merged_` can neither go on nor end, whatever the values. That is a
  /// `deadlock`. A state that is blocked only for some values is `stuck`.
  bool is_dead_end(StateId state) const {
    return llvm::all_of(merged_->states[index(state)], [&](Word member) {
      const auto own = id_at<StateId>(member);
      return explored_.graph.edges(own).empty() && !explored_.graph.is_final(own);
    });
  }

  StateId first_member(StateId state) const {
    return id_at<StateId>(merged_->states[index(state)].front());
  }

  void check_deadlock() {
    const auto is_wanted = [&](StateId state) {
      return is_dead_end(state) ? ExprId::yes : ExprId::no;
    };
    if (const std::optional<Run> run = reachability_->find(is_wanted))
      fail(explainer_.deadlock(*run, first_member(run->last())));
  }

  void check_stuck() {
    const Automaton& graph = merged_->graph;
    const auto is_stuck = [&](StateId state) {
      if (is_dead_end(state)) return ExprId::no;
      llvm::SmallVector<ExprId> ways{conditions_.system.ending(graph.finality(state))};
      for (const Edge edge : graph.edges(state)) {
        if (ways.back() != ExprId::yes)
          ways.push_back(conditions_.enabled(conditions_.label(edge.label)));
      }
      return expressions_.negation(expressions_.any(ways));
    };
    if (const std::optional<Run> run = reachability_->find(is_stuck))
      fail(explainer_.stuck(*run, first_member(run->last())));
  }

  void check_dead() {
    warn_of_dead_branches(conditions_, explored_, *merged_, *reachability_, diagnostics_);
  }

  void check_bypasses() {
    warn_of_bypasses(conditions_.system, explored_, budget_, diagnostics_,
                     [&](SymbolId symbol, const Offer& locked, const Offer& open) {
                       return conditions_.solver.is_satisfiable(
                           expressions_.all({known_, conditions_.of({symbol, locked.action}),
                                             conditions_.of({symbol, open.action})}));
                     });
  }

  Conditions conditions_;
  const Protocol& protocol_;
  Expressions& expressions_;
  bool needs_automaton_;
  const Budget& budget_;
  Diagnostics& diagnostics_;
  Exploration explored_;
  FaultExplainer explainer_;

  /// The invariants, once they are proved.
  ExprId known_ = ExprId::yes;
  /// The graph on which the checks after determinism run. Its states are sets of explored states.
  std::optional<Exploration> merged_;
  bool is_deterministic_ = false;
  std::optional<Reachability> reachability_;
  DataVerdict verdict_;
};

}  // namespace

void check_assumptions(const Protocol& protocol, const Budget& budget, Diagnostics& diagnostics) {
  Solver solver(protocol, budget);
  try {
    if (std::optional<Diagnostic> error = find_contradiction(protocol, solver))
      diagnostics.report(std::move(*error));
  } catch (const Undecided& why) {
    warn_of_unchecked(protocol, {Code::assume}, why.what(), diagnostics);
  }
}

DataVerdict check_data(PackedSystem& system, bool needs_automaton, const Budget& budget,
                       Diagnostics& diagnostics) {
  return DataChecks(system, system, needs_automaton, budget, diagnostics).run();
}

std::optional<Fault> check_data_in_part(PackedSystem& system, TransitionSystem& part,
                                        const Budget& budget, Diagnostics& diagnostics) {
  return DataChecks(system, part, /*needs_automaton=*/false, budget, diagnostics).run_on_part();
}

}  // namespace gtc

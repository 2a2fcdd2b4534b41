#include "compiler/driver/global_type.h"

#include <algorithm>
#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/automata/subset_system.h"
#include "compiler/checks/assertions.h"
#include "compiler/checks/by_branches.h"
#include "compiler/checks/data_checks.h"
#include "compiler/checks/deadlock.h"
#include "compiler/checks/traces/trace_assertions.h"
#include "compiler/checks/warnings.h"
#include "compiler/driver/make_dfa.h"
#include "compiler/instance/checks/check_instances.h"
#include "compiler/model/lowering.h"
#include "compiler/reduction/partial_search.h"
#include "compiler/reduction/reduced_checks.h"

namespace gtc::driver {
namespace {

bool has_bounded_recursion(const Protocol& protocol) {
  Diagnostics ignored;
  return check_bounded(protocol, ignored).empty();
}

/// The checks of one global type. Each method adds what it finds to the result.
class TypeChecker {
 public:
  TypeChecker(CheckResult& result, const Budget& budget, Diagnostics& diagnostics)
      : result_(result), budget_(budget), diagnostics_(diagnostics) {}

  /// Runs the checks that need no states, and builds the vocabulary, which all the other methods
  /// need. Returns false if a check fails.
  bool check_structure(const GlobalType& type, bool must_be_bounded,
                       BranchHistory history = BranchHistory::none) {
    // Later steps add to the pool of expressions, and other threads may be reading the spec's.
    const auto copy = std::make_shared<const Protocol>(*type.protocol);
    const Protocol& unchecked = *copy;
    warn_of_unused_definitions(unchecked, diagnostics_);
    Cycle cycle = check_contractive(unchecked, diagnostics_);
    if (!diagnostics_.stopped()) require_bounded_branches(unchecked);
    if (must_be_bounded && !diagnostics_.stopped()) cycle = check_bounded(unchecked, diagnostics_);
    if (!cycle.empty()) result_.defect = std::move(cycle);
    if (!diagnostics_.stopped()) check_pattern_recursion(unchecked, diagnostics_);
    if (diagnostics_.stopped()) return false;
    Alphabet symbols = build_alphabet(unchecked);
    warn_of_vacuous_assertions(unchecked, symbols, diagnostics_);
    auto lowered = lower_keys(copy, symbols, budget_, history);
    result_.vocabulary.emplace(std::move(lowered), std::move(symbols), type.span());
    return true;
  }

  /// Explores all the states of a bounded type, checks them, and minimises them. Throws TooLarge.
  void check_states(const Budget& limits, bool needs_automaton) {
    result_.system = std::make_unique<PackedSystem>(protocol(), alphabet(), limits);
    if (!result_.system->has_data()) {
      check_states_without_data(limits);
      return;
    }
    DataVerdict verdict = check_data(*result_.system, needs_automaton, limits, diagnostics_);
    if (verdict.automaton) keep_automaton(std::move(*verdict.automaton), verdict.known);
    keep_fault(std::move(verdict.fault));
  }

  /// All the checks on states for a protocol that `needs_instances`. Throws TooLarge.
  void check_by_instances(bool needs_automaton) {
    if (needs_automaton) {
      result_.system = std::make_unique<PackedSystem>(protocol(), alphabet(), budget_);
      keep_automaton(control_automaton(*result_.system, budget_));
    }
    const std::shared_ptr<const Dfa> table = std::move(result_.dfa);
    InstanceVerdict verdict =
        check_instances(*result_.vocabulary, table.get(), budget_, diagnostics_);
    if (verdict.suits_table) result_.dfa = table;
    result_.up_to = verdict.up_to;
    keep_fault(std::move(verdict.fault));
  }

  /// Like `check_by_instances` for the lazy engine, which warns of a limit that is passed.
  void try_check_by_instances() {
    const Protocol& source = source_of(protocol());
    try {
      if (!has_bounded_recursion(source)) throw TooLarge("the recursion is unbounded", "");
      check_by_instances(/*needs_automaton=*/false);
    } catch (const TooLarge& limit) {
      result_.up_to = 0;
      warn_of_unchecked(source, checks_on_states(source, alphabet(), diagnostics_), limit.what(),
                        diagnostics_);
    }
  }

  /// Like `check_states`, but returns what limit was passed, if one was, instead of throwing.
  std::optional<std::string> try_check_states(const Budget& limits) try {
    check_states(limits, /*needs_automaton=*/false);
    return std::nullopt;
  } catch (const TooLarge& limit) {
    return limit.what();
  }

  /// Checks the spec's own `assert` declarations, after `check_states`.
  void check_declared_assertions() {
    if (protocol().assertions.empty() || diagnostics_.allows(Code::assertion) ||
        result_.found<Deadlock>() != nullptr || result_.found<Fault>() != nullptr)
      return;
    if (result_.dfa) {
      keep_fault(check_assertions(*result_.system, result_.dfa->automaton(),
                                  result_.dfa->invariants(), budget_, diagnostics_));
    } else if (!diagnostics_.stopped()) {
      warn_of_unchecked(protocol(), {Code::assertion}, "there is no deterministic automaton",
                        diagnostics_);
    }
  }

  /// Runs the spec's `assert allows`, `completes` and `refuses`, which need no states.
  void check_examples() { check_trace_assertions(protocol(), alphabet(), budget_, diagnostics_); }

  /// Checks as much as the budget allows, and returns true if it explored all the states.
  ///
  /// A full exploration gives the shortest traces and leaves nothing open. So it goes first while
  /// it is quick, and last if the reduced checks find a deadlock or cannot finish.
  bool check_within_budget() {
    const bool can_reduce = !result_.vocabulary->has_data();
    const Budget quick =
        can_reduce ? Budget{std::min(budget_.max_states, max_quick_states)} : budget_;
    std::optional<std::string> why_not =
        has_bounded_recursion(protocol()) ? try_check_states(quick) : "the recursion is unbounded";
    if (!why_not) return true;
    if (!result_.system || !can_reduce) {
      check_assumptions(protocol(), budget_, diagnostics_);
      if (!diagnostics_.stopped())
        search_or_warn(checks_on_states(protocol(), alphabet(), diagnostics_), *why_not);
      return false;
    }
    const ReducedVerdict verdict = check_reduced(*result_.system, budget_, diagnostics_);
    if ((verdict.deadlock || !verdict.unchecked.empty()) && budget_.max_states > quick.max_states) {
      why_not = try_check_states(budget_);
      if (!why_not) return true;
    }
    if (verdict.deadlock) {
      Diagnostic error = explain_deadlock(*result_.system, *verdict.deadlock, budget_);
      add_note(error, "there may be a shorter trace, since " + *why_not);
      diagnostics_.report(error);
      result_.defect = fault_with_trace(std::move(error), *verdict.deadlock);
      return false;
    }
    if (verdict.ran_out) *why_not += ", and even a reduced search of them passed its limit";
    search_or_warn(verdict.unchecked, *why_not);
    if (result_.found<Fault>() == nullptr)
      warn_of_dead_messages(*result_.system, verdict.dead, diagnostics_);
    return false;
  }

 private:
  const Protocol& protocol() const { return result_.vocabulary->protocol(); }
  const Alphabet& alphabet() const { return result_.vocabulary->alphabet(); }

  void keep_automaton(Automaton minimal, ExprId invariants = ExprId::yes) {
    result_.dfa = std::make_shared<const Dfa>(result_.vocabulary->with_labels_of(*result_.system),
                                              std::move(minimal), invariants);
  }

  void keep_fault(std::optional<Fault> fault) {
    if (fault) result_.defect = std::move(*fault);
  }

  void check_states_without_data(const Budget& limits) {
    PackedSystem& system = *result_.system;
    Exploration explored = explore(system, limits);
    std::optional<Automaton> determinized;
    if (!explored.candidate_conflicts.empty()) {
      determinized = determinize(explored, limits);
      if (!determinized) return;
    }
    Automaton& deterministic = determinized ? *determinized : explored.graph;

    if (const std::optional<Trace> trace =
            diagnostics_.allows(Code::deadlock) ? std::nullopt : find_deadlock(deterministic)) {
      result_.defect = Deadlock{*trace};
      diagnostics_.report(explain_deadlock(system, *trace, limits));
    } else {
      if (!diagnostics_.allows(Code::dead))
        warn_of_dead_messages(system, find_dead_messages(system, explored), diagnostics_);
      warn_of_bypasses(system, explored, limits, diagnostics_);
    }
    explored.states.discard();
    keep_automaton(minimize(std::move(deterministic), limits.jobs));
  }

  /// For a graph in which some label leads from one state to two. Returns nothing, having reported
  /// it, if that rejects the spec.
  std::optional<Automaton> determinize(const Exploration& explored, const Budget& limits) {
    if (std::optional<Automaton> minimal = minimize_if_deterministic(explored)) return minimal;
    if (diagnostics_.allows(Code::nondeterministic)) {
      SubsetSystem subsets(explored.graph);
      return explore(subsets, limits).graph;
    }
    const Conflict& conflict = result_.defect.emplace<Conflict>(find_conflict(explored));
    diagnostics_.report(explain_conflict(*result_.system, explored, conflict, limits));
    return std::nullopt;
  }

  /// Searches parts of the states for a fault of the unfinished `checks`. If it finds none, it
  /// warns that they are unchecked, and gives `why_not` as the reason.
  void search_or_warn(const std::set<Code>& checks, std::string_view why_not) {
    if (checks.empty()) return;
    if (result_.system) {
      keep_fault(search_parts(*result_.system, checks, budget_, diagnostics_));
    } else if (!has_bounded_recursion(protocol())) {
      keep_fault(search_unrolled(protocol(), alphabet(), checks, budget_, diagnostics_));
    }
    if (result_.found<Fault>() == nullptr)
      warn_of_unchecked(protocol(), checks, why_not, diagnostics_);
  }

  CheckResult& result_;
  const Budget& budget_;
  Diagnostics& diagnostics_;
};

}  // namespace

void check_global_type(const GlobalType& type, CheckResult& result, const Budget& budget,
                       Diagnostics& diagnostics) {
  TypeChecker checker(result, budget, diagnostics);
  if (!checker.check_structure(type, /*must_be_bounded=*/true)) return;
  if (needs_instances(result.vocabulary->protocol())) {
    checker.check_by_instances(/*needs_automaton=*/true);
  } else {
    checker.check_states(budget, /*needs_automaton=*/true);
    checker.check_declared_assertions();
  }
  checker.check_examples();
}

std::unique_ptr<const LazyType> build_lazy_type(const GlobalType& type, const Budget& budget,
                                                Diagnostics& diagnostics, BranchHistory history,
                                                std::optional<RoleId> viewer) {
  CheckResult result;
  if (!TypeChecker(result, budget, diagnostics)
           .check_structure(type, /*must_be_bounded=*/false, history))
    return nullptr;
  const Vocabulary& vocabulary = *result.vocabulary;
  return std::make_unique<const LazyType>(
      LazyType{viewer ? vocabulary.seen_by(*viewer) : vocabulary,
               LazySystem(vocabulary.protocol(), vocabulary.alphabet(), budget)});
}

CheckResult check_lazily(const LazyType& type, const Budget& budget, Diagnostics& diagnostics) {
  CheckResult result;
  result.vocabulary = type.vocabulary;
  TypeChecker checker(result, budget, diagnostics);
  if (needs_instances(type.vocabulary.protocol())) {
    checker.try_check_by_instances();
  } else if (checker.check_within_budget()) {
    checker.check_declared_assertions();
  }
  checker.check_examples();
  return result;
}

std::optional<Lanes> lanes_of(const LazyType& type, const CheckResult& checked) {
  if (!checked.system || type.vocabulary.has_data() || !has_disjoint_offers(*checked.system))
    return std::nullopt;
  return plan_lanes(type.system);
}

std::shared_ptr<const Dfa> dfa_if_small(const LazyType& type, const Budget& budget,
                                        Diagnostics& diagnostics) {
  if (type.vocabulary.has_data() || !has_bounded_recursion(type.vocabulary.protocol()))
    return nullptr;
  CheckResult result;
  result.vocabulary = type.vocabulary;
  TypeChecker(result, budget, diagnostics).try_check_states(budget);
  return result.dfa;
}

}  // namespace gtc::driver

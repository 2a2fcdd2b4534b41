#include "compiler/driver/compile.h"

#include <algorithm>
#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/automata/subset_system.h"
#include "compiler/checks/assertions.h"
#include "compiler/checks/by_branches.h"
#include "compiler/checks/data_checks.h"
#include "compiler/checks/deadlock.h"
#include "compiler/checks/warnings.h"
#include "compiler/model/route.h"
#include "compiler/model/structure.h"
#include "compiler/reduction/partial_search.h"
#include "compiler/reduction/reduced_checks.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// For a graph with candidate conflicts. Returns nothing if one of them rejects the spec.
std::optional<Automaton> determinize(Compiled& compiled, const Exploration& explored,
                                     const Budget& budget, Diagnostics& diagnostics) {
  if (std::optional<Automaton> minimal = minimize_if_deterministic(explored)) return minimal;
  if (diagnostics.allows(Code::nondeterministic)) {
    SubsetSystem subsets(explored.graph);
    return explore(subsets, budget).graph;
  }
  compiled.conflict = find_conflict(explored);
  diagnostics.report(explain_conflict(*compiled.system, explored, *compiled.conflict, budget));
  return std::nullopt;
}

void check_own_assertions(Compiled& compiled, const Budget& budget, Diagnostics& diagnostics) {
  if (compiled.protocol.assertions.empty() || diagnostics.allows(Code::assertion) ||
      compiled.deadlock || compiled.fault)
    return;
  if (compiled.automaton) {
    compiled.fault = check_assertions(*compiled.system, *compiled.automaton, compiled.known, budget,
                                      diagnostics);
  } else if (!diagnostics.stopped()) {
    warn_of_unchecked(compiled.protocol, {Code::assertion}, "there is no deterministic automaton",
                      diagnostics);
  }
}

/// Explores a bounded protocol, checks its states, and minimises them.
void check_states(Compiled& compiled, const Budget& budget, Diagnostics& diagnostics) {
  const Protocol& protocol = compiled.protocol;
  compiled.system = std::make_unique<PackedSystem>(
      protocol, compiled.alphabet, build_branch_tables(protocol, Sharing::alike_terms, budget));
  PackedSystem& system = *compiled.system;
  if (system.has_data()) {
    DataVerdict verdict =
        check_data(system, /*needs_automaton=*/!compiled.lazy, budget, diagnostics);
    compiled.automaton = std::move(verdict.automaton);
    compiled.fault = std::move(verdict.fault);
    compiled.known = verdict.known;
    return;
  }
  Exploration explored = explore(system, budget);

  std::optional<Automaton> determinized;
  if (!explored.candidate_conflicts.empty()) {
    determinized = determinize(compiled, explored, budget, diagnostics);
    if (!determinized) return;
  }
  Automaton& deterministic = determinized ? *determinized : explored.graph;

  if (!diagnostics.allows(Code::deadlock)) compiled.deadlock = find_deadlock(deterministic);
  if (compiled.deadlock) {
    diagnostics.report(explain_deadlock(system, *compiled.deadlock, budget));
  } else {
    if (!diagnostics.allows(Code::dead))
      warn_of_dead_messages(system, find_dead_messages(system, explored), diagnostics);
    warn_of_bypasses(system, explored, budget, diagnostics);
  }
  explored.states.discard();
  compiled.automaton = minimize(std::move(deterministic));
}

/// The same, but that it returns why it ran out of room, if it did.
std::optional<std::string> try_check_states(Compiled& compiled, const Budget& budget,
                                            Diagnostics& diagnostics) {
  try {
    check_states(compiled, budget, diagnostics);
    return std::nullopt;
  } catch (const TooLarge& limit) {
    return limit.what();
  }
}

bool is_bounded(const Protocol& protocol) {
  Diagnostics unheard;
  return check_bounded(protocol, unheard).empty();
}

/// Searches parts of the states for a fault of the unfinished `checks`, and warns of those checks
/// if it finds none.
void search_or_give_up(Compiled& compiled, const std::set<Code>& checks, std::string_view obstacle,
                       const Budget& budget, Diagnostics& diagnostics) {
  if (checks.empty()) return;
  if (compiled.system) {
    compiled.fault = search_parts(*compiled.system, checks, budget, diagnostics);
  } else if (!is_bounded(compiled.protocol)) {
    compiled.fault =
        search_unrolled(compiled.protocol, compiled.alphabet, checks, budget, diagnostics);
  }
  if (!compiled.fault) warn_of_unchecked(compiled.protocol, checks, obstacle, diagnostics);
}

/// Exploring gives the shortest traces and leaves nothing open. So it goes first while it is quick,
/// and last if the reduced checks find a deadlock or cannot finish.
/// Returns whether it explored them all.
bool check_what_can_be(Compiled& compiled, const Budget& budget, Diagnostics& diagnostics) {
  const Protocol& protocol = compiled.protocol;
  const bool can_reduce = !has_data(protocol);
  const Budget quick = can_reduce ? Budget{std::min(budget.max_states, max_quick_states)} : budget;
  std::optional<std::string> obstacle = is_bounded(protocol)
                                            ? try_check_states(compiled, quick, diagnostics)
                                            : "the recursion is unbounded";
  if (!obstacle) return true;
  if (!compiled.system || !can_reduce) {
    check_assumptions(protocol, budget, diagnostics);
    if (!diagnostics.stopped())
      search_or_give_up(compiled, checks_on_states(protocol, compiled.alphabet, diagnostics),
                        *obstacle, budget, diagnostics);
    return false;
  }
  const ReducedVerdict verdict = check_reduced(*compiled.system, budget, diagnostics);
  if ((verdict.deadlock || !verdict.unchecked.empty()) && budget.max_states > quick.max_states) {
    obstacle = try_check_states(compiled, budget, diagnostics);
    if (!obstacle) return true;
  }
  if (verdict.deadlock) {
    Diagnostic error = explain_deadlock(*compiled.system, *verdict.deadlock, budget);
    add_note(error, "there may be a shorter trace, since " + *obstacle);
    diagnostics.report(error);
    compiled.fault = fault_with_trace(std::move(error), *verdict.deadlock);
    return false;
  }
  if (verdict.ran_out) *obstacle += ", and even a reduced search of them passed its limit";
  search_or_give_up(compiled, verdict.unchecked, *obstacle, budget, diagnostics);
  if (!compiled.fault) warn_of_dead_messages(*compiled.system, verdict.dead, diagnostics);
  return false;
}

}  // namespace

void run_passes(Compiled& compiled, const Budget& budget, Diagnostics& diagnostics, Goal goal) {
  const Protocol& protocol = compiled.protocol;
  compiled.goal = goal;
  warn_of_unused_definitions(protocol, diagnostics);
  compiled.cycle = check_contractive(protocol, diagnostics);
  if (diagnostics.stopped()) return;
  if (goal == Goal::automaton) compiled.cycle = check_bounded(protocol, diagnostics);
  if (diagnostics.stopped()) return;

  check_pattern_recursion(protocol, diagnostics);
  if (diagnostics.stopped()) return;

  compiled.alphabet = build_alphabet(protocol);
  warn_of_vacuous_assertions(protocol, compiled.alphabet, diagnostics);
  if (goal == Goal::automaton) {
    check_states(compiled, budget, diagnostics);
    check_own_assertions(compiled, budget, diagnostics);
    return;
  }
  compiled.lazy = std::make_unique<LazySystem>(protocol, compiled.alphabet, budget);
  if (goal == Goal::checked_lazy_tables) {
    if (check_what_can_be(compiled, budget, diagnostics))
      check_own_assertions(compiled, budget, diagnostics);
    if (compiled.system && !has_data(protocol) && has_disjoint_offers(*compiled.system))
      compiled.lanes = plan_lanes(*compiled.lazy);
  }
  if (goal == Goal::lazy_tables_and_automaton && !has_data(protocol) && is_bounded(protocol))
    try_check_states(compiled, budget, diagnostics);
}

std::string_view Compiled::direction(SymbolId symbol) const {
  if (!role) return "";
  const Route route = route_of(protocol, alphabet.symbols[symbol]);
  if (route.from == role) return "!";
  return route.reaches(*role) ? "?" : "";
}

bool Compiled::is_between_others(SymbolId symbol) const {
  if (!role) return false;
  const Route route = route_of(protocol, alphabet.symbols[symbol]);
  return route.is_whole() && !route.involves(*role);
}

std::optional<Counterexample> Compiled::counterexample() const {
  if (fault) return fault->counterexample;
  if (!conflict && !deadlock) return std::nullopt;
  Counterexample run;
  for (const LabelId label : conflict ? conflict->trace : *deadlock)
    run.events.push_back({system->labels()[label].symbol});
  if (conflict) run.events.push_back({system->labels()[conflict->label].symbol});
  return run;
}

std::unique_ptr<Compiled> compile(Sources& sources, FileId file, const Inputs& inputs,
                                  const Budget& budget, Diagnostics& diagnostics, Goal goal) {
  std::unique_ptr<Compiled> compiled;
  try {
    std::optional<Protocol> protocol = read_protocol(sources, file, inputs, diagnostics);
    if (!protocol) return nullptr;
    compiled = std::make_unique<Compiled>(Compiled{std::move(*protocol)});
    if (goal != Goal::protocol) run_passes(*compiled, budget, diagnostics, goal);
  } catch (const TooLarge& limit) {
    report_limit(limit, compiled.get(), diagnostics);
  }
  return compiled;
}

void report_limit(const TooLarge& limit, const Compiled* compiled, Diagnostics& diagnostics) {
  diagnostics.report(compiled != nullptr ? limit.at(compiled->span()) : limit.diagnostic());
}

}  // namespace gtc

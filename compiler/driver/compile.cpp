#include "compiler/driver/compile.h"

#include <utility>

#include "compiler/analysis/deadlock.h"
#include "compiler/analysis/warnings.h"
#include "compiler/automata/minimize.h"
#include "compiler/automata/subset_system.h"
#include "compiler/frontend/gt/read.h"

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
  if (compiled.conflict) {
    diagnostics.report(explain_conflict(*compiled.system, explored, *compiled.conflict, budget));
    return std::nullopt;
  }
  throw TooLarge("the protocol is nondeterministic, but the search for the place gave up",
                 "check its parts one at a time");
}

void run_passes(Compiled& compiled, const Budget& budget, Diagnostics& diagnostics) {
  const Protocol& protocol = compiled.protocol;
  warn_of_unused_definitions(protocol, diagnostics);
  compiled.cycle = check_contractive(protocol, diagnostics);
  if (diagnostics.stopped()) return;
  compiled.cycle = check_bounded(protocol, diagnostics);
  if (diagnostics.stopped()) return;

  compiled.alphabet = build_alphabet(protocol);
  compiled.system = std::make_unique<PackedSystem>(
      protocol, compiled.alphabet, build_branch_tables(protocol, Sharing::alike_terms, budget));
  PackedSystem& system = *compiled.system;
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
    warn_of_dead_messages(system, explored, diagnostics);
    warn_of_bypasses(system, explored, budget, diagnostics);
  }
  compiled.automaton = minimize(std::move(deterministic));
}

}  // namespace

std::unique_ptr<Compiled> compile(const Sources& sources, FileId file, const Budget& budget,
                                  Diagnostics& diagnostics) {
  std::unique_ptr<Compiled> compiled;
  try {
    std::optional<Protocol> protocol = gt_frontend::read(sources, file, diagnostics);
    if (!protocol) return nullptr;
    compiled = std::make_unique<Compiled>(Compiled{std::move(*protocol)});
    run_passes(*compiled, budget, diagnostics);
  } catch (const TooLarge& limit) {
    report_limit(limit, compiled.get(), diagnostics);
  }
  return compiled;
}

void report_limit(const TooLarge& limit, const Compiled* compiled, Diagnostics& diagnostics) {
  Diagnostic error = limit.diagnostic();
  if (error.marks.empty() && compiled != nullptr) {
    error.marks = {{compiled->protocol.terms[compiled->protocol.main].span}};
  }
  diagnostics.report(std::move(error));
}

}  // namespace gtc

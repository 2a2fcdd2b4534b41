// The checks without the product, against those with it.
#include "compiler/reduction/reduced_checks.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/checks/by_branches.h"
#include "compiler/checks/deadlock.h"
#include "compiler/reduction/partial_search.h"
#include "compiler/reduction/reduced_system.h"
#include "tests/reference/semantics.h"
#include "tests/support/compilation.h"
#include "tests/support/loose_spec.h"

namespace gtc::test {
namespace {

/// Their types alone, since the reduced system clears bits of the DCS.
std::set<std::vector<Word>> dead_ends(const PackedSystem& system, const Exploration& explored) {
  std::set<std::vector<Word>> states;
  for (const StateId id : explored.graph.states()) {
    if (!explored.graph.edges(id).empty()) continue;
    std::vector<Word> type(system.tables().branches[BranchTables::main].bits);
    for (std::uint32_t bit = 0; bit < type.size(); ++bit)
      type[bit] = read_bits(explored.states[index(id)], bit, 1);
    states.insert(type);
  }
  return states;
}

void check_against_the_product(const std::string& text) {
  RC_LOG() << text;
  const Compilation run(text + "allow nondeterministic, deadlock;");
  RC_PRE(static_cast<bool>(run.result.dfa));
  PackedSystem& system = *run.result.system;
  const Exploration whole = explore(system, {});
  const BranchFacts facts(system);
  ReducedSystem reduced(facts);
  const Exploration part = explore(reduced, {});
  RC_ASSERT(dead_ends(system, part) == dead_ends(system, whole));
  RC_TAG(part.states.size() < whole.states.size() ? "reduced" : "whole");

  const ReducedVerdict verdict = check_reduced(system, {}, Diagnostics());
  const bool is_disjoint = !verdict.unchecked.contains(Code::nondeterministic);
  RC_ASSERT(!is_disjoint || minimize_if_deterministic(whole).has_value());
  RC_ASSERT(!has_disjoint_offers(system) || whole.candidate_conflicts.empty());
  RC_ASSERT(verdict.unchecked.contains(Code::bypass) ||
            std::ranges::count(run.diagnostics.sorted(), Code::bypass, &Diagnostic::code) == 0);

  const Automaton& minimal = run.result.dfa->automaton();
  RC_ASSERT(!is_disjoint || !verdict.unchecked.contains(Code::deadlock));
  RC_ASSERT(verdict.unchecked.contains(Code::deadlock) ||
            verdict.deadlock.has_value() == find_deadlock(minimal).has_value());
  if (verdict.deadlock) {
    std::vector states{Automaton::initial};
    for (const LabelId label : *verdict.deadlock) states = follow(minimal, states, label);
    RC_ASSERT(minimal.edges(states.at(0)).empty() && !minimal.is_final(states.at(0)));
  }

  Diagnostics lenient;
  lenient.allow(Code::deadlock);
  const DeadMessages dead = check_reduced(system, {}, lenient).dead;
  RC_ASSERT(std::ranges::equal(dead, find_dead_messages(system, whole), {},
                               &DeadMessages::value_type::first, &DeadMessages::value_type::first));
}

/// Follows `trace` by the reference's rules. Its symbols are numbered as the compiler's are.
void check_is_real(const reference::Spec& spec, const Fault& fault) {
  std::vector<reference::Index> trace;
  for (const LabelId label : fault.trace) trace.push_back(index(label));
  const std::optional<bool> is_real = fault.error.code == Code::deadlock
                                          ? reference::is_deadlock(spec, trace)
                                          : reference::is_conflict(spec, trace);
  RC_PRE(is_real.has_value());
  RC_ASSERT(is_real == true);
}

TEST_CASE("a partial search reports only real faults") {
  for_random_tapes("and in a small spec it misses none", [](const Tape& tape) {
    reference::Spec spec = reference::spec_from(tape);
    spec.allows_nondeterminism = spec.allows_deadlock = false;
    RC_LOG() << to_text(spec);
    const std::optional<reference::Verdict> verdict = reference::judge(spec);
    RC_PRE(verdict.has_value());
    const std::string expected = verdict.value().error;
    RC_PRE(expected != "non-contractive");
    const LazyCompilation run(to_text(spec));
    RC_PRE(static_cast<bool>(run.type));
    const Protocol& protocol = run.type->vocabulary.protocol();
    const Alphabet& alphabet = run.type->vocabulary.alphabet();
    const std::set checks{Code::nondeterministic, Code::deadlock};
    const Budget small{1};
    Diagnostics diagnostics;
    std::optional<Fault> fault;
    if (expected == "unbounded") {
      fault = search_unrolled(protocol, alphabet, checks, small, diagnostics);
    } else {
      PackedSystem system(protocol, alphabet,
                          build_branch_tables(protocol, Sharing::alike_terms, small));
      fault = search_parts(system, checks, small, diagnostics);
      RC_ASSERT(std::string(fault ? name(fault->error.code) : "") == expected);
    }
    RC_TAG(expected, fault.has_value());
    if (fault) check_is_real(spec, *fault);
  });
}

TEST_CASE("a handler that is all optional and locked leads nowhere") {
  const Compilation run(
      "message a; message b; message c; main = ((a : b) catch (b? | b?)) . c; "
      "constraint b after c; allow deadlock;");
  const ReducedVerdict verdict = check_reduced(*run.result.system, {}, run.diagnostics);
  REQUIRE(verdict.dead.size() == 2);
}

TEST_CASE("the reduced checks agree with the product") {
  for_random_tapes("where branches share their messages", [](const Tape& tape) {
    const reference::Spec spec = reference::spec_from(tape);
    RC_PRE(reference::judge(spec).has_value());
    check_against_the_product(to_text(spec));
  });
  for_random_tapes("where they are nearly independent",
                   [](const Tape& tape) { check_against_the_product(loosely_coupled_spec(tape)); });
}

}  // namespace
}  // namespace gtc::test

// The checks without the product, against those with it.
#include "compiler/analysis/reduced_checks.h"

#include <llvm/ADT/STLExtras.h>

#include <random>
#include <set>

#include "compiler/analysis/deadlock.h"
#include "compiler/automata/reduced_system.h"
#include "tests/reference/semantics.h"
#include "tests/support/compilation.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

/// The random specs share a few messages among all their branches, which leaves little to reduce.
/// This one has mostly a message for each place, and constraints between them.
std::string loosely_coupled_spec(const Tape& tape) {
  std::seed_seq seed(tape.begin(), tape.end());
  std::mt19937 random(seed);
  std::size_t count = 1;
  const auto old = [&] { return "m" + std::to_string(random() % count); };
  const std::function<std::string(int)> type = [&](int depth) -> std::string {
    constexpr std::array operators{" . ", " . ", " + ", " | ", " | ", " catch "};
    if (depth == 0 || random() % 5 == 0)
      return random() % 12 == 0 ? old() : "m" + std::to_string(count++);
    const std::string left = type(depth - 1);
    const char* middle = operators.at(random() % operators.size());
    const std::string right = type(depth - 1);
    return "(" + left + middle + right + ")" +
           std::array{"*", "?", "", "", "", ""}.at(random() % 6);
  };
  std::string text = "main = m0 : (" + type(2);
  text += " | " + type(3);
  text += random() % 3 == 0 ? ") . main;\n" : ");\n";
  for (auto constraints = random() % 6; constraints > 0; --constraints) {
    const std::array names{old(), old(), old(), old()};
    if (names[0] == names[1] || names[0] == names[2]) continue;
    text += "constraint " + names[0] + " after " + names[1];
    text +=
        std::array<std::string, 4>{"", "", " or " + names[2], " and " + names[2]}.at(random() % 4);
    text += std::array<std::string, 4>{"", "", " since " + names[3], " initially unlocked"}.at(
                random() % 4) +
            ";\n";
  }
  text += "message m0;\n";
  for (std::size_t i = 1; i < count; ++i) {
    const std::string name = "m" + std::to_string(i);
    text += i % 7 == 3 ? "timeout " + name + " = 1s after m" +
                             std::to_string(7 * (random() % ((count + 6) / 7))) + ";\n"
                       : "message " + name + ";\n";
  }
  return text;
}

std::set<std::vector<Word>> dead_ends(const Exploration& explored) {
  std::set<std::vector<Word>> states;
  for (const StateId id : explored.graph.states()) {
    const Words state = explored.states[index(id)];
    if (explored.graph.edges(id).empty()) states.emplace(state.begin(), state.end());
  }
  return states;
}

void check_against_the_product(const std::string& text) {
  RC_LOG() << text;
  const Compilation run(text + "allow nondeterministic, deadlock;");
  RC_PRE(run.compiled->automaton.has_value());
  PackedSystem& system = *run.compiled->system;
  const Exploration whole = explore(system, {});
  const BranchFacts facts(system);
  ReducedSystem reduced(facts);
  const Exploration part = explore(reduced, {});
  RC_ASSERT(dead_ends(part) == dead_ends(whole));
  RC_TAG(part.states.size() < whole.states.size() ? "reduced" : "whole");

  const ReducedVerdict verdict = check_reduced(system, {}, Diagnostics());
  const bool is_disjoint = !verdict.unchecked.contains(Code::nondeterministic);
  RC_ASSERT(!is_disjoint || whole.candidate_conflicts.empty());
  RC_ASSERT(verdict.unchecked.contains(Code::bypass) ||
            std::ranges::count(run.diagnostics.sorted(), Code::bypass, &Diagnostic::code) == 0);

  const Automaton& minimal = run.compiled->automaton.value();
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

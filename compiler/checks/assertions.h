// Checks the `assert` declarations of a spec.
#pragma once

#include <optional>

#include "compiler/checks/fault.h"

namespace gtc {

/// Reports the patterns of `never` assertions that are `non-contractive` or `unbounded`. A pattern
/// is a type, and needs a finite automaton just as `main` does.
void check_pattern_recursion(const Protocol& protocol, Diagnostics& diagnostics);

/// Warns (`unused`) of each message in an assertion that no event of `main` can match.
void warn_of_vacuous_assertions(const Protocol& protocol, const Alphabet& alphabet,
                                Diagnostics& diagnostics);

/// Reports each assertion that fails in `automaton`, which must be deterministic, and returns the
/// first fault that has a counterexample. `known` must hold in every reachable state. Throws
/// TooLarge.
std::optional<Fault> check_assertions(PackedSystem& system, const Automaton& automaton,
                                      ExprId known, const Budget& budget, Diagnostics& diagnostics);

/// How to read a graph that stands for a protocol with keys or collections.
struct AssertionView {
  /// Whether a run to the state can show a fault, or show that something is possible.
  llvm::function_ref<bool(StateId)> counts;
  /// A condition on an event in a state, and one that ends a pattern, over the graph's variables.
  llvm::function_ref<ExprId(ExprId, StateId)> on_event;
  llvm::function_ref<ExprId(ExprId)> at_end;
  /// Takes the place of `fault_after`. If this is null, no run is sought, and a `never` or a
  /// `before` gets an empty fault unless its cone of influence proves it.
  llvm::function_ref<Fault(const Run&)> fault_after;
};

/// Returns the fault of one assertion, without its mark. Throws Undecided and TooLarge.
std::optional<Fault> check_assertion(Conditions& conditions, const Automaton& graph, ExprId known,
                                     const Assertion& assertion, const AssertionView& view,
                                     const Budget& budget);

/// Returns the first `never` or `before` assertion that a trace of `part` breaks, without reporting
/// it. These are the only kinds that a single trace can refute. `part` has some of the traces of a
/// protocol without data, and need not be deterministic. Throws TooLarge.
std::optional<Fault> refute_assertion(PackedSystem& system, const Automaton& part,
                                      const Budget& budget);

}  // namespace gtc

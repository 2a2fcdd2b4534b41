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

/// Returns the first `never` or `before` assertion that a trace of `part` breaks, without reporting
/// it. These are the only kinds that a single trace can refute. `part` has some of the traces of a
/// protocol without data, and need not be deterministic. Throws TooLarge.
std::optional<Fault> refute_assertion(PackedSystem& system, const Automaton& part,
                                      const Budget& budget);

}  // namespace gtc

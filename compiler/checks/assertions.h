// The spec's own `assert` declarations.
#pragma once

#include <optional>

#include "compiler/checks/fault.h"

namespace gtc {

/// Reports the types of `never` that are `non-contractive` or `unbounded`.
void check_pattern_recursion(const Protocol& protocol, Diagnostics& diagnostics);

/// Warns (`unused`) of each message in an assertion that shares no event with one that `main`
/// reaches.
void warn_of_vacuous_assertions(const Protocol& protocol, const Alphabet& alphabet,
                                Diagnostics& diagnostics);

/// Reports each that fails in the deterministic `automaton`, and returns the first that has a
/// trace. `known` holds in every reachable state. Throws TooLarge.
std::optional<Fault> check_assertions(PackedSystem& system, const Automaton& automaton,
                                      ExprId known, const Budget& budget, Diagnostics& diagnostics);

/// The first assertion that one trace of `part` is enough to break, which only `never` and `before`
/// can be. `part` has some of the traces of a protocol without data, and need not be deterministic.
/// Throws TooLarge.
std::optional<Fault> refute_assertion(PackedSystem& system, const Automaton& part,
                                      const Budget& budget);

}  // namespace gtc

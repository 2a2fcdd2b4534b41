// Runs the checks on the states of a protocol with data, in the order that the language defines.
#pragma once

#include <optional>

#include "compiler/checks/data_faults.h"

namespace gtc {

struct DataVerdict {
  /// The deterministic automaton. It is minimal, except that conditions which are equivalent but
  /// written differently count as different. It is present even after a `deadlock` or `stuck`
  /// error, but not after an error of an earlier check.
  std::optional<Automaton> automaton;
  std::optional<Fault> fault;
  /// The conjunction of the invariants if they were proved, and otherwise `true`.
  ExprId known = ExprId::yes;
};

/// Reports the first error among `assume`, `invariant`, `nondeterministic`, `deadlock` and `stuck`,
/// or else the warnings `dead` and `bypass`. A check that the solver cannot finish is reported as
/// `undecided`, or as `unchecked` if it is for a warning. With `needs_automaton`, anything that
/// prevents an automaton is an error even if the spec allows it. Throws TooLarge.
DataVerdict check_data(PackedSystem& system, bool needs_automaton, const Budget& budget,
                       Diagnostics& diagnostics);

/// Looks for `invariant` and `nondeterministic` errors in `part`, which has some of the runs of
/// `system`. Reports and returns the first. Each state of `part` must begin with the words of a
/// state of `system`, and two targets of one state may differ in their traces only if they do so in
/// `system`. Throws TooLarge and Undecided.
std::optional<Fault> check_data_in_part(PackedSystem& system, TransitionSystem& part,
                                        const Budget& budget, Diagnostics& diagnostics);

/// Reports `assume` if no inputs meet the assumptions. This check needs no states, so it also
/// serves protocols that cannot be explored.
void check_assumptions(const Protocol& protocol, const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc

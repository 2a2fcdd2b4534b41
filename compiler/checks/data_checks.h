// The checks on the states of a protocol with data, in the order of the language.
#pragma once

#include <optional>

#include "compiler/checks/data_faults.h"

namespace gtc {

struct DataVerdict {
  /// Deterministic, and minimal but for conditions that differ only in how they are written. A
  /// `deadlock` or `stuck` leaves one; any earlier error does not.
  std::optional<Automaton> automaton;
  std::optional<Fault> fault;
  /// The invariants, if they were proved.
  ExprId known = ExprId::yes;
};

/// Reports `assume`, `invariant`, `nondeterministic`, `deadlock` or `stuck`; then `dead` and
/// `bypass`; and `undecided` for each check that the solver could not finish. With
/// `needs_automaton`, whatever leaves none is an error, allowed or not. Throws TooLarge as the
/// explorer does.
DataVerdict check_data(PackedSystem& system, bool needs_automaton, const Budget& budget,
                       Diagnostics& diagnostics);

/// Reports `invariant` or `nondeterministic` if a `part` of the system shows one. A state of the
/// part begins with the words of the system's own, and two targets of one state may differ only
/// where they do in the system. Throws TooLarge and Undecided.
std::optional<Fault> check_data_in_part(PackedSystem& system, TransitionSystem& part,
                                        const Budget& budget, Diagnostics& diagnostics);

/// The first of those checks, which needs no states.
void check_assumptions(const Protocol& protocol, const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc

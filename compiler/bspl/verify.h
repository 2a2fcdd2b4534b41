// Verifies an information protocol. It is *safe* if no enactment binds a parameter twice, and
// *live* if every enactment can go on until all the protocol's `out` parameters are bound.
#pragma once

#include <optional>
#include <string>

#include "compiler/bspl/history_solver.h"

namespace gtc::bspl {

/// An error, with the enactment that shows it and the reduced protocol that the enactment is of.
struct Witness {
  Reduced reduced;
  History history;
  Diagnostic error;
};

struct Verdicts {
  /// Each verdict is absent if it was not decided.
  std::optional<bool> is_safe;
  std::optional<bool> is_live;
  /// The witness of the first error that is not allowed.
  std::optional<Witness> witness;
};

/// Checks safety and liveness under every role assignment of `agent_set`. Reports each that fails
/// or is undecided, and warns of messages that can never be sent and of cases that the reduced
/// model misses. Throws TooLarge.
Verdicts verify(const Protocol& protocol, const AgentSet& agent_set, const Budget& budget,
                Diagnostics& diagnostics);

/// Returns the assumptions under which the verdicts hold, as in "for sets of 2", or an empty string
/// if there are none.
std::string bounds_of(const Protocol& protocol, const AgentSet& agent_set);

}  // namespace gtc::bspl

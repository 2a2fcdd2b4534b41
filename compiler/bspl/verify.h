// Safety and liveness of an information protocol.
#pragma once

#include <optional>
#include <string>

#include "compiler/bspl/history_solver.h"

namespace gtc::bspl {

/// The enactment behind an error.
struct Witness {
  Reduced reduced;
  History history;
  Diagnostic error;
};

struct Verdicts {
  /// Absent if there is no answer.
  std::optional<bool> is_safe;
  std::optional<bool> is_live;
  /// Of the first error that is not allowed.
  std::optional<Witness> witness;
};

/// Reports each verdict that is not yes, and the messages that are never sent. Throws TooLarge.
Verdicts verify(const Protocol& protocol, const AgentSet& agent_set, const Budget& budget,
                Diagnostics& diagnostics);

/// What an answer about the small model does not cover, as in "for sets of 2". It may be empty.
std::string bounds_of(const Protocol& protocol, const AgentSet& agent_set);

}  // namespace gtc::bspl

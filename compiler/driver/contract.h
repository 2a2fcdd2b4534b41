// Finding the contract of one definition: what it needs of the variables at its start, and what
// holds of them at its end.
#pragma once

#include <optional>
#include <string>

#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc {

/// The conditions are written in the notation of .gt files.
struct Contract {
  struct Outcome {
    std::string condition;
    /// False if the condition may also admit values that the definition cannot end with.
    bool is_exact;
  };

  std::string definition;
  std::string precondition;
  /// What holds at the end, if the precondition held at the start.
  Outcome postcondition;
  /// Only for `main`: what holds at the end of a run from the declared first values and
  /// assumptions, if there are any.
  std::optional<Outcome> from_start = {};
};

/// The protocol need not pass the checks on states. Returns nothing, having reported why, if there
/// is no such definition, its recursion is rejected, or the solver gives up. Throws TooLarge.
std::optional<Contract> find_contract(Protocol protocol, std::string_view definition,
                                      const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc

// The contract of one definition, in the language's own notation.
#pragma once

#include <optional>
#include <string>

#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc {

struct Contract {
  struct Outcome {
    std::string condition;
    bool is_exact;
  };

  std::string definition;
  std::string precondition;
  /// From the precondition.
  Outcome postcondition;
  /// Of `main`, from the first values and the assumptions, if it has any.
  std::optional<Outcome> from_start = {};
};

/// The protocol need not pass the checks on states. Returns nothing, having said why, if there is
/// no such definition, its recursion is rejected, or the solver gives up. Throws TooLarge.
std::optional<Contract> find_contract(Protocol protocol, std::string_view definition,
                                      const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc

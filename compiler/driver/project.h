// Whether the roles of a protocol can follow it, each on its own.
#pragma once

#include <optional>

#include "compiler/analysis/deployment.h"

namespace gtc {

struct Implementability {
  enum class Verdict : std::uint8_t {
    /// With channels of any size.
    implementable,
    /// Nothing goes wrong within the bound, which was met.
    bounded,
    unimplementable
  };

  Verdict verdict;
  /// Otherwise the search over the channels gave it.
  bool is_by_exact_check;
  /// The one that goes wrong.
  std::vector<Deed> execution = {};
};

/// Reports `unimplementable`, or else warns of roles that may be left waiting. Throws TooLarge.
Implementability check_implementable(const Deployment& deployment, Order order,
                                     const Channels& channels, Effort& effort,
                                     Diagnostics& diagnostics);

}  // namespace gtc

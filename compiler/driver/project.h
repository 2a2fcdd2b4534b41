// Whether the roles of a protocol can follow it, each on its own.
#pragma once

#include <optional>

#include "compiler/roles/deployment.h"

namespace gtc {

/// Whether a search that meets the bound on the channels, and finds no fault, goes on with a larger
/// one.
enum class Deepening : std::uint8_t { off, on };

struct BoundedSearch {
  ChannelSearch found;
  /// Those of the last search that finished.
  Channels channels;
};

/// Searches with `channels`, and throws TooLarge if that passes the budget. Deepening then goes on
/// until there is a proof or a fault, or its own share of the budget is spent.
BoundedSearch search_deeper(const Deployment& deployment, Order order, const Channels& channels,
                            Deepening deepening, WorkBudget& work);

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
  /// Those of the search that gave the verdict.
  Channels channels;
  /// The one that goes wrong.
  std::vector<RoleEvent> execution = {};
};

/// Reports `unimplementable`, or else warns of roles that may be left waiting, and of a `bounded`
/// verdict as `unchecked`. Throws TooLarge.
Implementability check_implementable(const Deployment& deployment, Order order,
                                     const Channels& channels, Deepening deepening,
                                     WorkBudget& work, Diagnostics& diagnostics);

}  // namespace gtc

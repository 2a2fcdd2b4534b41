// Deciding whether the roles of a protocol can follow it when each knows only its own sends and
// receptions. It chooses between the exact check and a search over bounded channels.
#pragma once

#include "compiler/roles/deployment.h"

namespace gtc {

/// Whether a search that meets the bound on the channels, and finds no fault, goes on with a larger
/// one.
enum class Deepening : std::uint8_t { off, on };

struct BoundedSearch {
  ChannelSearch found;
  /// The channels of the last search that finished.
  Channels channels;
};

/// Searches with `channels`, and throws TooLarge if that passes the budget. Deepening then goes on
/// until there is a proof or a fault, or its own share of the budget is spent.
BoundedSearch search_deeper(const Deployment& deployment, Order order, const Channels& channels,
                            Deepening deepening, WorkBudget& work);

struct Implementability {
  enum class Verdict : std::uint8_t {
    /// The roles follow the protocol with channels of any size.
    implementable,
    /// Nothing goes wrong within the bound on the channels, but the roles can exceed it.
    bounded,
    unimplementable
  };

  Verdict verdict;
  /// True if the exact check gave the verdict, and false if the search over channels did.
  bool is_by_exact_check;
  /// The channels of the search that gave the verdict.
  Channels channels;
  /// If the protocol is unimplementable, the sends and receptions that show it.
  std::vector<RoleEvent> execution = {};
};

/// Reports `unimplementable`, or else warns of roles that may be left waiting, and of a `bounded`
/// verdict as `unchecked`. Throws TooLarge.
Implementability check_implementable(const Deployment& deployment, Order order,
                                     const Channels& channels, Deepening deepening,
                                     WorkBudget& work, Diagnostics& diagnostics);

}  // namespace gtc

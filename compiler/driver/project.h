// Deciding whether the roles of a protocol can follow it when each knows only its own sends and
// receptions. It chooses between the exact check and a search over bounded channels.
#pragma once

#include <memory>

#include "compiler/roles/data_coherence.h"
#include "compiler/roles/deployment.h"

namespace gtc {

/// Whether a search that meets the bound on the channels, and finds no fault, goes on with a larger
/// one.
enum class Deepening : std::uint8_t { off, on };

/// What is asked of a deployment.
struct Question {
  Order order;
  Channels channels;
  Deepening deepening;
};

struct BoundedSearch {
  ChannelSearch found;
  /// The channels of the last search that finished.
  Channels channels;
};

/// Searches with the given channels, and throws TooLarge if that passes the budget. Deepening then
/// goes on until there is a proof or a fault, or its own share of the budget is spent.
BoundedSearch search_deeper(const Deployment& deployment, const Question& question,
                            WorkBudget& work);

/// If the specs must be unfolded, this tries ever more values, up to `--set-size` of each. It keeps
/// the first deployment that shows a fault, or else the largest that can be searched and that has
/// at most `most_transitions`. Throws Failure.
std::unique_ptr<const Deployment> deploy(const Dfa& spec, const Agents& agents,
                                         const Question& question, std::size_t most_transitions,
                                         WorkBudget& work);

struct Implementability {
  enum class Verdict : std::uint8_t {
    /// The roles follow the protocol with channels of any size.
    implementable,
    /// Nothing goes wrong within the bound on the channels and with the values that were tried, but
    /// the roles can go beyond those.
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
  /// The size of each role's process.
  IdVector<RoleId, ViewSize> sizes = {};
};

/// Reports `unimplementable`, or else warns of roles that may be left waiting, and of a `bounded`
/// verdict as `unchecked`. Throws TooLarge.
Implementability check_implementable(const Deployment& deployment, const Question& question,
                                     WorkBudget& work, Diagnostics& diagnostics);

}  // namespace gtc

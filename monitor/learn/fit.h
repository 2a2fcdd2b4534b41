// Holding a draft to gtc's own checks, and to the log that it was learned from.
#pragma once

#include <cstdint>
#include <optional>

#include "monitor/learn/draft.h"

namespace gtc::learn {

struct Fit {
  /// The conversations that the draft allows, and that can end where they do.
  std::uint64_t accepted = 0;
  /// The share of the draft's messages that it allows where an event comes, on average.
  double looseness = 0;
};

/// Checks the draft's text as `gtc check --werror` would, and runs the conversations on its
/// automaton. Returns nothing, having reported why, if it fails or has over `max_draft_states`.
std::optional<Fit> fit_of(const Draft& draft, const Observed& observed,
                          const LearnedMessages& messages, Diagnostics& diagnostics);

}  // namespace gtc::learn

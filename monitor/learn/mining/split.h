// Splitting a log into smaller logs, one for each operand of a process tree's root.
#pragma once

#include <cstdint>
#include <vector>

#include "monitor/learn/mining/variants.h"

namespace gtc::learn {

/// A way to split a log.
struct Cut {
  /// The first four divide the activities into `parts`, and give a log for each. A loop's parts are
  /// its body and the way back.
  ///
  /// The last two cut each trace into the rounds of a repetition, and give one log. A round ends
  /// where an activity of `starts` follows one of `ends`. For `forked_rounds`, the latest activity
  /// of every part must be one of `ends`.
  enum class Kind : std::uint8_t { choice, sequence, fork, loop, rounds, forked_rounds };

  bool repeats() const { return kind >= Kind::rounds; }
  bool operator==(const Cut&) const = default;

  Kind kind;
  std::vector<ActivitySet> parts;
  ActivitySet starts = {};
  ActivitySet ends = {};
};

struct SplitLog {
  std::vector<Variants> logs;
  /// The traces that the cut does not allow, which are in none of `logs`.
  Variants misfits = {};
  /// What it takes to put the traces together again. See Note [Choosing a cut].
  double bits = 0;
};

/// The log must have no empty trace, and the cut's parts must cover its activities.
SplitLog split(const Variants& log, const Cut& cut);

}  // namespace gtc::learn

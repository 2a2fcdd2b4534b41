// The directly-follows graph of a log: which activity comes right after which.
#pragma once

#include <vector>

#include "monitor/learn/mining/variants.h"

namespace gtc::learn {

struct Follows {
  bool has(Activity first, Activity second) const { return next[first][second]; }
  bool operator==(const Follows&) const = default;

  ActivitySet activities;
  /// The activities with which a trace starts, and those with which one ends.
  ActivitySet starts = {};
  ActivitySet ends = {};
  /// Indexed by activity.
  std::vector<ActivitySet> next = {};
};

/// The log must have an event, and no empty trace. A step is left out if it is rare, by `noise`,
/// among the steps from its activity, and another is at least twice as common. Starting and ending
/// count as steps.
Follows follows_of(const Variants& log, double noise);

/// For each activity, those to which a path of one or more steps leads.
std::vector<ActivitySet> reach_of(const Follows& graph);

/// The activities to which no path leads from a start.
ActivitySet unreached_in(const Follows& graph);

}  // namespace gtc::learn

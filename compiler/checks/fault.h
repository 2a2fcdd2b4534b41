// An error, with the run that shows it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/data/conditions.h"

namespace gtc {

/// Inputs and events that a monitor can be given.
struct Counterexample {
  /// A value for each variable.
  Literals start;
  std::vector<Sample> events;
};

/// What a diagram or a log can show of an error.
struct Fault {
  Diagnostic error;
  /// The labels up to the faulty state, and the transitions that conflict there.
  Trace trace = {};
  std::optional<StateId> state = {};
  std::vector<Edge> edges = {};
  /// Absent if no run is known to get there.
  std::optional<Counterexample> counterexample = {};
  /// Of a livelock: from the faulty state to a cycle, and once round it.
  Trace lasso = {};
};

/// With the run's trace and values, and as yet no message.
Fault fault_after(Conditions& conditions, Code code, const Run& run);

}  // namespace gtc

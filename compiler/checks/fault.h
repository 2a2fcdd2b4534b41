// The result of a check that failed: the error, and the run that shows it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/data/conditions.h"

namespace gtc {

/// A run in a form that can be written as a log and given to a monitor.
struct Counterexample {
  /// The initial value of each variable.
  Literals start;
  std::vector<Sample> events;
};

/// An error, with what a diagram or a log needs in order to show it.
struct Fault {
  Diagnostic error;
  /// The trace that shows the error.
  Trace trace = {};
  /// The faulty state, if the check had a graph, and for a conflict the two edges that leave it.
  std::optional<StateId> state = {};
  std::vector<Edge> edges = {};
  /// Absent if no run is known that reaches the fault.
  std::optional<Counterexample> counterexample = {};
  /// For a livelock, the labels from the faulty state to a cycle and once round it.
  Trace lasso = {};
};

/// Returns a fault with the trace and values of `run`. The caller adds the message and the marks.
Fault fault_after(Conditions& conditions, Code code, const Run& run);

}  // namespace gtc

// The errors of a protocol with data, each with the run that shows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/analysis/overlaps.h"

namespace gtc {

/// Inputs and events that a monitor can be given.
struct Counterexample {
  /// A value for each variable.
  Literals start;
  std::vector<Sample> events;
};

/// What a diagram or a log can show of an error.
struct DataFault {
  Diagnostic error;
  /// The labels up to the faulty state, and the transitions that conflict there.
  Trace trace = {};
  std::optional<StateId> state = {};
  std::vector<Edge> edges = {};
  /// Absent if no run is known to get there.
  std::optional<Counterexample> counterexample = {};
};

/// The error `assume`, if no inputs meet the assumptions. Throws Undecided.
std::optional<Diagnostic> find_contradiction(const Protocol& protocol, Solver& solver);

class FaultExplainer {
 public:
  /// `explored` has the system's own states, and each state that a function takes is one of those.
  FaultExplainer(Conditions& conditions, const Exploration& explored, const Budget& budget)
      : conditions_(conditions),
        protocol_(conditions.protocol),
        explored_(explored),
        budget_(budget) {}

  DataFault broken_invariant(const Run& run);
  /// `run` leads to its source with values that meet its condition. Failing that, `trace` leads
  /// there.
  DataFault conflict(const Overlap& overlap, const std::optional<Run>& run, const Trace& trace,
                     ExprId known);
  DataFault deadlock(const Run& run, StateId state);
  DataFault stuck(const Run& run, StateId state);

 private:
  DataFault fault_after(Code code, const Run& run);
  void check_replay(DataFault& fault, const Run& run) const;
  Trace way_to(StateId state, const Trace& hint) const;
  void mark_conflict(const Overlap& overlap, DataFault& fault) const;
  std::string why_not(const Offer& offer, const Values& values) const;

  Conditions& conditions_;
  const Protocol& protocol_;
  const Exploration& explored_;
  const Budget& budget_;
};

}  // namespace gtc

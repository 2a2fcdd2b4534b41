// The errors of a protocol with data, each with the run that shows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/checks/fault.h"
#include "compiler/data/overlaps.h"

namespace gtc {

/// The error `assume`, if no inputs meet the assumptions. Throws Undecided.
std::optional<Diagnostic> find_contradiction(const Protocol& protocol, Solver& solver);

class FaultExplainer {
 public:
  /// `explored` has the system's own states, and each state that a function takes is one of those.
  /// Words after the system's own are ignored.
  FaultExplainer(Conditions& conditions, const Exploration& explored, const Budget& budget)
      : conditions_(conditions),
        protocol_(conditions.protocol),
        explored_(explored),
        budget_(budget) {}

  Fault broken_invariant(const Run& run);
  /// `run` leads to its source with values that meet its condition. Failing that, `trace` leads
  /// there.
  Fault conflict(const Overlap& overlap, const std::optional<Run>& run, const Trace& trace,
                 ExprId known);
  Fault deadlock(const Run& run, StateId state);
  Fault stuck(const Run& run, StateId state);

 private:
  Words words_of(StateId state) const {
    return explored_.states[index(state)].first(conditions_.system.width());
  }
  Trace way_to(StateId state, const Trace& hint) const;
  void mark_conflict(const Overlap& overlap, Fault& fault) const;
  std::string why_not(const Offer& offer, const Values& values) const;

  Conditions& conditions_;
  const Protocol& protocol_;
  const Exploration& explored_;
  const Budget& budget_;
};

}  // namespace gtc

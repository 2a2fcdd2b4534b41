// Builds the diagnostics for a protocol with data, each from a run that shows the error.
#pragma once

#include <optional>
#include <string>

#include "compiler/checks/fault.h"
#include "compiler/data/overlaps.h"

namespace gtc {

/// Returns the error `assume` if no inputs meet the assumptions. It marks a minimal set of
/// assumptions that contradict each other. Throws Undecided.
std::optional<Diagnostic> find_contradiction(const Protocol& protocol, Solver& solver);

/// Turns a run that a check found into a Fault, with a message and the places in the source.
class FaultExplainer {
 public:
  /// Each state of `explored` must begin with the words of a state of the protocol's system. The
  /// functions below take states of `explored`.
  FaultExplainer(Conditions& conditions, const Exploration& explored, const Budget& budget)
      : conditions_(conditions),
        protocol_(conditions.protocol),
        explored_(explored),
        budget_(budget) {}

  Fault broken_invariant(const Run& run);
  /// `run`, if there is one, reaches the overlap's source with values that meet its condition.
  /// Otherwise the error shows `trace`, which leads to the source when conditions are ignored.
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

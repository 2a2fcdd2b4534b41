// Finds the steps from a state that are worth trying, among the infinitely many that values allow.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "monitor/cover/tracker.h"
#include "monitor/simulate/sampler.h"

namespace gtc::monitor {

/// For each symbol it samples an event for each way in which events of it can differ: which
/// transition they take, the state of the branch whose keys they have, and which of the
/// `predicates` they make true.
class StepFinder {
 public:
  StepFinder(const Tracker& tracker, Sampler& sampler);

  const Tracker& tracker() const { return tracker_; }
  /// The tests that the protocol's conditions make of the variables alone.
  const std::vector<ExprId>& predicates() const { return predicates_; }

  /// The symbols that may come next, of those that a log can have or that are timeouts.
  std::vector<SymbolId> next_symbols(const State& state) const;
  /// Accepted steps of one of those.
  std::vector<TrackedStep> steps(const TimedState& timed, SymbolId symbol);

 private:
  void add_predicates(ExprId condition);
  const std::vector<ExprId>& outcomes(MessageId message, ActionId action);
  void add_branch_keys(const Alternative& state, EachId id, MessageId message,
                       std::set<ExprId>& conditions);
  std::set<ExprId> selectors(const Alternative& state, MessageId message, ActionId action,
                             bool has_alternatives);
  std::set<ExprId> cases(const State& state, SymbolId symbol);
  std::vector<Duration> pauses(const TimedState& timed, SymbolId symbol) const;

  const Tracker& tracker_;
  Sampler& sampler_;
  const MonitorProgram& program_ = tracker_.program();
  const Protocol& protocol_ = sampler_.protocol();
  Expressions& expressions_ = protocol_.expressions;
  std::vector<ExprId> predicates_;
  std::map<std::pair<MessageId, ActionId>, std::vector<ExprId>> outcomes_;
};

}  // namespace gtc::monitor

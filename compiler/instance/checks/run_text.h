// Tells a run of an instance in the terms of its source: with the names of the messages, the real
// values of the keys, and collections with their elements.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/checks/fault.h"
#include "compiler/instance/instance.h"

namespace gtc {

/// A run through the exact states of a graph, with the sorting of the copies undone.
class InstanceRun {
 public:
  InstanceRun(FiniteInstance& instance, const InstanceGraph& graph, const Run& run);

  /// A fault with the run's trace and events, over the instance's labels and parts. The caller
  /// adds the message and the marks.
  Fault fault(Code code) const;
  /// Adds one more event to such a fault, which no single message takes.
  void add_event(SymbolId symbol, const std::string& name, Literals parts, Fault& fault) const;

  /// The source's term behind one that is next at the end of the run.
  const Term& source_of(TermId term) const { return source_of(term, nullptr); }
  /// The same for a step, which tells apart terms that are written alike by where they lead. The
  /// instance must not sort its copies.
  const Term& source_of(const FiniteInstance::Step& step) const {
    return source_of(step.occurrence, &step);
  }
  /// The source's term that took the last event. There must be one.
  const Term& last_term() const { return last_term_; }

  /// Whether a condition holds at the end of the run.
  bool holds(ExprId condition) const;
  /// "n = 3, open = {1, 2}": what the variables and collections among `leaves` are at the end.
  std::string describe(const std::set<ExprId>& leaves) const;
  /// "id = 2": the values that a tracked copy is for, at the end.
  std::string describe(CopyId copy) const;

 private:
  void follow(StateId source, const Run::Step& step);
  const Term& source_of(TermId term, const FiniteInstance::Step* step) const;
  Literals value_of(CopyId copy) const;
  void complete(SymbolId symbol, Literals& parts) const;

  FiniteInstance& instance_;
  const InstanceGraph& graph_;
  Run run_;
  /// For the copy in each place, the place that it had at the start.
  IdVector<CopyId, CopyId> first_places_;
  /// The run in a system that never sorts its copies.
  std::vector<Word> state_;
  Trace trace_;
  std::vector<Sample> events_;
  Term last_term_{};
};

}  // namespace gtc

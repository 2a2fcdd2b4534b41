// Chooses the illegal events that `--faults` sends, and the moves that lead up to each.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "monitor/simulate/sampler.h"
#include "monitor/testing/run/run.h"

namespace gtc::testing {

/// There is a fault for each symbol of gtc's, each reason for refusing it, and each set of messages
/// that the runs have had next. Each takes a run of its own, since a spec does not say what state
/// an implementation is in after an illegal event.
class FaultList {
 public:
  FaultList(const Context& context, monitor::Sampler& sampler)
      : context_(context), sampler_(sampler) {}

  /// Adds the faults that can be sent at some point of a run which has passed.
  void add(const Transcript& passed);
  /// Every symbol has its first fault before any has a second, and shorter scripts come first.
  std::vector<Script> scripts() const;

 private:
  struct Fault {
    SymbolId symbol;
    /// The moves before it are the first `length` of one of `runs_`.
    std::size_t run;
    std::size_t length;
    WireEvent event;
  };

  void add_at(const monitor::TimedState& timed, std::size_t length);

  const Context& context_;
  monitor::Sampler& sampler_;
  std::vector<Script> runs_;
  std::map<std::tuple<std::vector<MessageId>, SymbolId, gt::Reason>, Fault> faults_;
};

}  // namespace gtc::testing

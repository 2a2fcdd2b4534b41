// Runs the events of one example on the lazy tables, as a monitor would.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "compiler/branches/lazy_system.h"
#include "compiler/branches/timer_system.h"
#include "compiler/checks/traces/tracing_program.h"
#include "compiler/checks/traces/written_event.h"

namespace gtc {

/// One run from the start. As in the other checks, no time passes: a timeout is an event like any
/// other once it is armed, and deadlines play no part.
class TraceRun {
 public:
  /// `variables` has the first value of each. `path` is as for TracingProgram.
  TraceRun(const LazySystem& system, const TimerSystem& timers, const Values& variables,
           std::set<ExprId>* path);

  /// A refused event changes nothing.
  gt::Reason step(const ResolvedEvent& event);
  bool can_end() const;

  /// Which condition the event fails, if that can be told: "needs `n > 0`, but n = 0".
  std::optional<std::string> unmet_condition(const ResolvedEvent& event) const;
  /// The messages that could come next, for some of their values.
  std::vector<MessageId> expected() const;

 private:
  TracingProgram program(llvm::ArrayRef<gt::Value> parts = {}) const {
    return {system_, parts, path_};
  }

  const LazySystem& system_;
  const TimerSystem& timers_;
  gt::detail::LazyTables tables_ = system_.tables();
  std::set<ExprId>* path_;
  gt::detail::Alternatives states_;
};

}  // namespace gtc

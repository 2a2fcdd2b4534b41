// What is left of a run, compared with a new run. `--each --reuse-keys` asks this of each id.
#pragma once

#include <optional>
#include <vector>

#include "monitor/engine/nfa.h"

namespace gtc::monitor {

// Note [Background loops]
//
// In `(open : close) | ping*` a run never finishes, because a ping may always follow. Yet after
// `close` it has nothing left that a new run would not do too. What is left of a run is a
// *background loop* if, in every state that the run can reach,
//
//   - a new run that took the same events allows all that this one allows;
//   - the further events that the new run allows are always the same ones, and none of them is
//     merely locked in this run; and
//   - the run can still reach an end, and can come back to each choice that it ever has.
//
// The second rule excludes `login? : query*`, where a query takes the login away. The third
// excludes `a | b` after `a`, which still owes its `b`. Only types and constraints are compared, so
// every condition on data is taken to hold.

struct BackgroundLoop {
  /// Whether a new run allows further events, which may therefore start the next run.
  bool is_beside_more = false;
  /// The timeouts that may fire in the loop, and the variables that it reads. Both are sorted.
  std::vector<TimerId> timeouts = {};
  std::vector<VariableId> variables = {};
};

/// The loop that is all that is left of `run`, where a new run would start in `fresh`. Returns
/// nothing if more is left, or if the loop has over `max_background_states` states.
std::optional<BackgroundLoop> find_background_loop(const MonitorProgram& program, const State& run,
                                                   const State& fresh);

/// Whether two states are equal, but for the values of variables that are not among `variables`.
bool agree_on(const MonitorProgram& program, const State& first, const State& second,
              llvm::ArrayRef<VariableId> variables);

inline constexpr std::size_t max_background_states = 256;

}  // namespace gtc::monitor

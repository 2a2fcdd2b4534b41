// Writes a counterexample of the checks as a log, which `gtc monitor` can replay.
#pragma once

#include <string>

#include "compiler/checks/fault.h"
#include "compiler/dfa/vocabulary.h"

namespace gtc::monitor {

struct WitnessLog {
  std::string text;
  /// The checks let an armed timeout fire at any moment, and a clock does not. If no times can make
  /// the run's timeouts fire in its order, the log stops before the first that cannot.
  bool is_whole = true;
};

/// Throws Failure if the protocol's events cannot be written as a log.
WitnessLog witness_log(const Vocabulary& vocabulary, const Counterexample& run,
                       const Budget& budget);

}  // namespace gtc::monitor

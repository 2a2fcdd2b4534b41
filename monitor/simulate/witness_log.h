// A counterexample as a log.
#pragma once

#include <string>

#include "compiler/driver/compile.h"

namespace gtc::monitor {

struct WitnessLog {
  std::string text;
  /// The checks let an armed timeout fire at any moment, and a clock does not. If no times can make
  /// the run's timeouts fire in its order, the log stops before the first that cannot.
  bool is_whole = true;
};

/// Throws Failure if the protocol's events cannot be written as a log.
WitnessLog witness_log(const Compiled& compiled, const Counterexample& run, const Budget& budget);

}  // namespace gtc::monitor

// The run behind the error that a check has found, for `gtc check --witness` and `--chart`.
#pragma once

#include <optional>
#include <string>

#include "compiler/pictures/chart.h"

namespace gtc::monitor {

struct WitnessLog {
  std::string text;
  /// The checks let an armed timeout fire at any moment, and a clock does not. If no times can make
  /// the run's timeouts fire in its order, the log stops before the first that cannot.
  bool is_whole = true;
};

/// The run as a log, which `gtc monitor` can replay. Returns nothing if the checks found no run.
/// Throws Failure if the protocol's events cannot be written as a log.
std::optional<WitnessLog> log_of_defect(const driver::CheckResult& result, const Budget& budget);

/// The run as a sequence chart that ends with the error. `diagnostics` are those of the checks.
std::optional<Chart> chart_of_defect(const driver::CheckResult& result,
                                     const Diagnostics& diagnostics);

}  // namespace gtc::monitor

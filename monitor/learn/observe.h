// Reading the logs for `gtc learn`, through the monitor's own readers and record loop.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <string>
#include <vector>

#include "monitor/learn/observed.h"
#include "monitor/log/input.h"
#include "monitor/service/options.h"

namespace gtc::learn {

/// One for each of `Options::logs`: its input if the survey has opened it, or else null.
using OpenLogs = std::vector<std::unique_ptr<monitor::Input>>;

/// Opens a log. Throws Failure if it cannot be read.
std::unique_ptr<monitor::Input> open_log(const std::string& path, const service::Options& options);

/// Reads all the logs, and finds the types of these fields. Malformed records and times that are
/// out of order are printed to `findings`, as `gtc monitor` prints them. Throws Failure.
Observed observe(const service::Options& options, OpenLogs logs, std::vector<std::string> fields,
                 llvm::raw_ostream& findings, Diagnostics& diagnostics);

}  // namespace gtc::learn

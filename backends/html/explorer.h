// Generates the explorer: an HTML page on which a reader steps through a protocol.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/check.h"

namespace gtc::html {

struct ExplorerOptions {
  /// If this is set, the page has only the states within that many events of the start, and those
  /// on the trace of a diagnostic.
  std::optional<std::size_t> depth;
  /// The `NAME=VALUE` of each `-D`, which the page names since its source does not show them.
  std::vector<std::string> settings;
};

std::string explorer_page(const driver::Spec& spec, const driver::CheckResult& result,
                          const Sources& sources, const Diagnostics& diagnostics,
                          const ExplorerOptions& options, const Budget& budget);

}  // namespace gtc::html

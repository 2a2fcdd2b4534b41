// Generates the explorer: an HTML page on which a reader steps through a protocol.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/check.h"

namespace gtc::html {

/// With a `depth`, the page has only the states within that many events of the start, and those on
/// the trace of a diagnostic.
std::string explorer_page(const driver::Spec& spec, const driver::CheckResult& result,
                          const Sources& sources, const Diagnostics& diagnostics,
                          std::optional<std::size_t> depth, const Budget& budget);

}  // namespace gtc::html

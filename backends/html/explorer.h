// The page on which one steps through a protocol.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/compile.h"

namespace gtc::html {

/// With a `depth`, it has only what lies within so many events of the start, or on a fault's trace.
std::string explorer_page(const Compiled& compiled, const Sources& sources,
                          const Diagnostics& diagnostics, std::optional<std::size_t> depth,
                          const Budget& budget);

}  // namespace gtc::html

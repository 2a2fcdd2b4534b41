// Reads a file on several threads, for the formats in which a record is one line.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

// Note [Jobs]
//
// A record's verdict depends on the records before it, but most of its cost does not: parsing it,
// matching regexes, and finding its symbol and its time. So the owner (see Note [Tasks]) cuts the
// file into chunks of whole lines, any thread turns a chunk into records, and the owner passes
// those to the sink in order. The sink receives exactly what it would from a single thread.

/// Reads records from one Log until its `next_line` finds no more. It may then be called again.
using LineReader = std::function<void()>;

/// Reads the rest of `log`. It calls `reader_for` once for `log` itself, and once for each of the
/// Logs that read chunks in parallel. A chunk for which `can_share` is false is read by `log`
/// itself, after all the earlier ones.
void read_lines(Log& log, llvm::function_ref<LineReader(Log&)> reader_for,
                llvm::function_ref<bool(std::string_view)> can_share);

}  // namespace gtc::monitor

// Reading the records of a file on several threads, where each is one line.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

// Note [Jobs]
//
// A record's verdict depends on those before it, but most of its cost does not: parsing it,
// matching regexes, and finding its symbol. So the file is cut into chunks of whole lines, any
// thread makes a chunk's records, and the thread that cut them gives those to the sink in order.
// The sink then hears just what one thread would have told it.

/// `read` takes records from the log that it is given until `next_line` has no more. It may be
/// called from several threads at once, for those stretches of the file that `can_share`.
void read_lines(Log& log, llvm::function_ref<void(Log&)> read,
                llvm::function_ref<bool(std::string_view)> can_share);

}  // namespace gtc::monitor

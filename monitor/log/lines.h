// Reading the records of a file on several threads, where each is one line.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

// Note [Jobs]
//
// A record's verdict depends on those before it, but most of its cost does not: parsing it,
// matching regexes, and finding its symbol. So the file is cut into chunks of whole lines, any
// thread makes a chunk's records, and the thread that cut them gives those to the sink in order.
// The sink then hears just what one thread would have told it.

/// Takes records from one log until its `next_line` has no more, and may be called again.
using LineReader = std::function<void()>;

/// Makes a reader for `log`, and one for each part of it. The parts have those stretches of the
/// file that `can_share`, and their readers run at the same time.
void read_lines(Log& log, llvm::function_ref<LineReader(Log&)> reader_for,
                llvm::function_ref<bool(std::string_view)> can_share);

}  // namespace gtc::monitor

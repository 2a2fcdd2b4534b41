// Reads JSON logs in which a record need not be one line: an array of objects, or a sequence of
// indented objects.
#pragma once

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Reads all the records of such a log. It keeps only one element in memory at a time, and recovers
/// after a malformed one.
void read_json_array(Log& log);

}  // namespace gtc::monitor

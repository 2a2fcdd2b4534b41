// JSON in which a record need not be a line: an array of objects, or objects that are indented.
#pragma once

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Holds one element at a time, and finds the next one after an element that is broken.
void read_json_array(Log& log);

}  // namespace gtc::monitor

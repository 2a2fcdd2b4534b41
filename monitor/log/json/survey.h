// Looks through a log's first JSON object for arrays of records, so as to suggest `--records`.
#pragma once

#include <string>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// What the first object of a log suggests.
struct Nesting {
  /// "pass `--records /events`", and so on. Empty if the object has no arrays of objects.
  std::string advice;
  /// Whether the object would be misread as one record: several objects inside it have a label, and
  /// it has none of its own.
  bool hides_records = false;
};

/// Reads up to `max_record_bytes` of the input, which must start with JSON, and consumes nothing.
/// If `is_one_line`, it does not wait for a pipe's second line.
Nesting survey_first_object(Log& log, bool is_one_line);

}  // namespace gtc::monitor

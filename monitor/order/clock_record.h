// The record with which a log says that time has passed.
#pragma once

#include <string>
#include <string_view>

#include "compiler/support/duration.h"
#include "compiler/support/text.h"

namespace gtc::monitor {

/// If a spec reads the times of a log, a record with this label is no event, and only moves the
/// log's clock. Without one, a log could not end with a timeout or a missed deadline.
inline constexpr std::string_view clock_label = "@clock";

/// Such a record as a line of JSON.
inline std::string clock_record(Duration time) {
  return concat(R"({"time":)", in_units(time, std::chrono::seconds(1)), R"(,"label":")",
                clock_label, "\"}\n");
}

}  // namespace gtc::monitor

// A sequence chart of a log that gtc has written itself.
#pragma once

#include <string>
#include <string_view>

#include "compiler/pictures/chart.h"

namespace gtc::monitor {

/// `json_lines` must be the output of a LogWriter. Only the last `max_chart_events` are drawn.
Chart chart_of_log(std::string title, std::string_view json_lines);

}  // namespace gtc::monitor

// A sequence chart of a log that gtc has written itself.
#pragma once

#include <string>
#include <string_view>

#include "compiler/pictures/chart.h"

namespace gtc::monitor {

Chart chart_of_log(std::string title, std::string_view json_lines);

}  // namespace gtc::monitor

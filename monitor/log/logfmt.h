// Reads logfmt, in which a record is a line of pairs such as `level=info msg="job done"`.
#pragma once

#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Whether a line is plainly logfmt: a pair gives its label, or it has several pairs and no more.
bool is_logfmt(std::string_view line, const Mapping& mapping);

void read_logfmt(Log& log);

}  // namespace gtc::monitor

// Reads the spans of OpenTelemetry's JSON (OTLP/JSON), as one document or as one on each line.
#pragma once

#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Whether the text starts as an export of OpenTelemetry does, be it of traces, logs or metrics.
bool opens_otlp(std::string_view text);

/// Reads each span as a record, having told the sink to expect spans.
void read_otlp(Log& log);

}  // namespace gtc::monitor

// Writes a sequence chart as text for Mermaid or PlantUML.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/pictures/chart.h"

namespace gtc {

enum class ChartFormat : std::uint8_t { mermaid, plantuml };

/// Only the last `max_chart_events` events are written.
std::string to_text(Chart chart, ChartFormat format);

}  // namespace gtc

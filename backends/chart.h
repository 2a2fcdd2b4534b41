// A sequence chart as text for Mermaid or PlantUML.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/pictures/chart.h"

namespace gtc {

enum class ChartFormat : std::uint8_t { mermaid, plantuml };

/// Of a chart with more than `max_chart_events`, the last so many.
std::string to_text(Chart chart, ChartFormat format);

}  // namespace gtc

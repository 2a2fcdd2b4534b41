// Writes a sequence chart as text for Mermaid or PlantUML.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compiler/pictures/chart.h"

namespace gtc {

enum class ChartFormat : std::uint8_t { mermaid, plantuml };

/// The format that the extension of `path` stands for.
std::optional<ChartFormat> chart_format(const std::string& path);

/// Only the last `max_chart_events` events are written.
std::string to_text(Chart chart, ChartFormat format);

}  // namespace gtc

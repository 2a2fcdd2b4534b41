// Lengths of time, as specs and options write them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace gtc {

using Duration = std::chrono::microseconds;

/// A decimal number of units. Nothing if it is no number, or more than three thousand years.
std::optional<Duration> parse_count(std::string_view number, double microseconds_per_unit);

/// A number and `ms`, `s`, `min`, `h` or `d`.
std::optional<Duration> parse_duration(std::string_view text);

/// "90s", "2min", "1.5ms"
std::string to_text(Duration duration);

/// "-1.25", exactly.
std::string in_units(Duration duration, Duration unit);

}  // namespace gtc

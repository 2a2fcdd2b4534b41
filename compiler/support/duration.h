// Parses and prints lengths of time, as they are written in specs, options and logs.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace gtc {

using Duration = std::chrono::microseconds;

/// Parses a decimal number of units, rounded to a microsecond. A unit below a microsecond is taken
/// to be a nanosecond. Returns nothing if the text is not a number, or comes to more than about
/// three thousand years.
std::optional<Duration> parse_count(std::string_view number, double microseconds_per_unit);

/// Parses a number followed by `ms`, `s`, `min`, `h` or `d`.
std::optional<Duration> parse_duration(std::string_view text);

/// "90s", "2min", "1.5ms"
std::string to_text(Duration duration);

/// The duration as an exact decimal number of `unit`s, such as "-1.25".
std::string in_units(Duration duration, Duration unit);

}  // namespace gtc

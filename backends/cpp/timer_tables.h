// Writes the constant data of a monitor's timers, in the form that runtime/gt/timers.hpp describes.
#pragma once

#include "backends/cpp/array_writer.h"
#include "backends/cpp/data/data_code.h"

namespace gtc::cpp {

/// Defines `timer_tables`, with durations in nanoseconds, and the text of the `deadlines`.
Arrays timer_data(const Protocol& protocol, const Alphabet& alphabet);

/// Defines `timer_conditions`, which has an action for each effect, and numbers those in `code`.
std::string timer_conditions(const Protocol& protocol, const Alphabet& alphabet, DataCode& code);

}  // namespace gtc::cpp

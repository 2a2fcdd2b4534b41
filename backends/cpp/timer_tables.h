// The constant data of a monitor's timers, in the form that runtime/gt/timers.hpp describes.
#pragma once

#include "backends/cpp/array_writer.h"

namespace gtc::cpp {

/// Defines `timer_tables`, with durations in nanoseconds, and the text of the `deadlines`.
Arrays timer_data(const Protocol& protocol, const Alphabet& alphabet);

}  // namespace gtc::cpp

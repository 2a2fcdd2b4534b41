// The order of records that have the same time.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "monitor/log/record.h"

namespace gtc::monitor {

/// Appends bytes that compare as the values of `--tiebreak` do. No value comes first, and then the
/// numbers. Text follows, the shorter first, so that `e9` is before `e10`.
void append_tiebreak(std::string& bytes, const Cell& value, char separator);

/// The indices of some spans that start at one instant, each after its ancestors among them, and
/// otherwise in the given order. A child ends first, and so is exported first.
std::vector<std::size_t> parents_first(std::span<const Record::SpanIds> spans);

}  // namespace gtc::monitor

// Writes the constant data of a lazy monitor, in the form that runtime/gt/lazy_tables.hpp
// describes.
#pragma once

#include "backends/cpp/array_writer.h"
#include "backends/cpp/data/data_code.h"
#include "compiler/branches/lanes.h"

namespace gtc::cpp {

/// Defines `table` and its arrays. `code` is null without data. With data, this numbers the actions
/// in `code`, and the fingerprint covers them.
Arrays lazy_data(const Alphabet& alphabet, const LazySystem& system,
                 const std::optional<Lanes>& lanes, DataCode* code);

/// Defines `detail::State`, in which a monitor keeps its lanes.
std::string lane_state(const LazySystem& system, const Lanes& lanes);

}  // namespace gtc::cpp

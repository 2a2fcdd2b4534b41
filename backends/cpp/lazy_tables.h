// The constant data of a lazy monitor, in the form that runtime/gt/lazy_tables.hpp describes.
#pragma once

#include "backends/cpp/array_writer.h"
#include "compiler/automata/lazy_system.h"

namespace gtc::cpp {

/// Defines `table`.
Arrays lazy_data(const Alphabet& alphabet, const LazySystem& system);

}  // namespace gtc::cpp

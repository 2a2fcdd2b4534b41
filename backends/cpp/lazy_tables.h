// The constant data of a lazy monitor, in the form of runtime/gt/lazy_tables.hpp.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/driver/compile.h"

namespace gtc::cpp {

struct LazyData {
  /// Defines `table`.
  std::string text;
  /// A hash of the symbols' names and the numbers in the tables. A saved state names points and
  /// bits by their numbers, so it fits only tables that are the same.
  std::uint64_t fingerprint;
};

/// Throws TooLarge past `max_table_bytes`.
LazyData lazy_data(const Alphabet& alphabet, const LazySystem& system);

}  // namespace gtc::cpp

// The tables of the lazy engine's short cut. See Note [Lanes] in the runtime.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/branches/lazy_system.h"
#include "runtime/gt/lanes.hpp"

namespace gtc {

struct Lanes {
  std::vector<gt::detail::LaneStep> steps;
  std::vector<std::uint32_t> targets;
  std::vector<std::uint32_t> lane_of;
  std::vector<std::uint32_t> bases;
};

/// The protocol must be bounded, and no state of it offer a symbol twice. Returns nothing if it has
/// no step, or is too large for 16-bit numbers.
std::optional<Lanes> plan_lanes(const LazySystem& system);

}  // namespace gtc

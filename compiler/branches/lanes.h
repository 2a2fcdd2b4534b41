// Builds the tables by which a lazy monitor steps in lanes. See Note [Lanes] in the runtime.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/branches/lazy_system.h"
#include "runtime/gt/lanes.hpp"

namespace gtc {

/// The arrays of a gt::detail::LaneTables, which describes them.
struct Lanes {
  std::vector<gt::detail::LaneStep> steps;
  std::vector<std::uint32_t> targets;
  std::vector<std::uint32_t> lane_of;
  std::vector<std::uint32_t> bases;
  bool are_closed = false;
};

/// The protocol must be bounded, and none of its states may offer a symbol twice. Returns nothing
/// if the protocol has no step, or is too large for 16-bit numbers.
std::optional<Lanes> plan_lanes(const LazySystem& system);

}  // namespace gtc

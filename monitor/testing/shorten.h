// Shortens a failing run, by trying it without some of gtc's moves.
#pragma once

#include "monitor/testing/run.h"

namespace gtc::testing {

/// The runs that `shorten` may try, and how many of those may use up gtc's patience.
inline constexpr std::size_t most_shortening_runs = 200;
inline constexpr std::size_t most_hanging_runs = 4;

/// A run that really took place and failed in the same way, with no more moves than `failed`. As in
/// delta debugging, it leaves out ever shorter stretches of moves. A move that is then illegal is
/// left out too.
Transcript shorten(const Rig& rig, Transcript failed);

}  // namespace gtc::testing

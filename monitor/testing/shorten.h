// Shortens a failing run, by trying it without some of gtc's moves.
#pragma once

#include "monitor/testing/run/run.h"

namespace gtc::testing {

/// The runs that `shorten` may try, and how many of those may use up gtc's patience.
inline constexpr std::size_t most_shortening_runs = 200;
inline constexpr std::size_t most_hanging_runs = 4;

/// Replaces `failed` by runs that really took place and failed in the same way, with ever fewer
/// moves. So it is a failing run even if this is cancelled. As in delta debugging, ever shorter
/// stretches of moves are left out, and so is a move that is then illegal. A failure that no
/// crossing can explain stays so: see Note [Crossing].
void shorten(const Context& context, Transcript& failed);

}  // namespace gtc::testing

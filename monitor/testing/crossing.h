// Tells whether a failure may be due to events that crossed on their way.
#pragma once

#include "monitor/cover/tracker.h"
#include "monitor/testing/transcript.h"

namespace gtc::testing {

// Note [Crossing]
//
// gtc reads an event of the implementation's some time after it was written. If gtc has sent one
// meanwhile, the two sides see different orders, and the implementation may be right in its own.
// So before a failure is reported, this tries each order in which the implementation's events come
// earlier than gtc saw them. If in one of those the refused event is legal, or an event of gtc's is
// not, the failure is in doubt.
//
// An experiment settles the doubt. The run is repeated, and before each of its events gtc waits for
// the end of the implementation's turn or for its whole patience. No event can cross those.

/// See Note [Crossing].
bool may_have_crossed(const monitor::Tracker& tracker, const Transcript& failed);

}  // namespace gtc::testing

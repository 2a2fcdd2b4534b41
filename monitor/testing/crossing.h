// Tells whether a failure may be due to events that crossed on their way.
#pragma once

#include "monitor/cover/tracker.h"
#include "monitor/testing/run/transcript.h"

namespace gtc::testing {

// Note [Crossing]
//
// gtc reads an event of the implementation's some time after it was written. If gtc has sent one
// meanwhile, the two sides see different orders, and the implementation may be right in its own.
// So before a failure is reported, this tries each order in which the implementation's events come
// earlier than gtc saw them. If in one of those the refused event is legal, or an event of gtc's is
// not, the failure is in doubt.
//
// A crash or malformed output is never in doubt, since no order of the events allows it.
//
// An experiment may settle the doubt. The run is repeated more slowly. If the refused event or the
// exit comes again and is now lawful, it did cross. In the slowest run, gtc waits before each of
// its events for the end of the implementation's turn, or for a silence as long as its patience. No
// event can cross those, so a failure that comes again is real. In any other case, as when the
// silence never comes, the test is undecided.

/// See Note [Crossing].
bool may_have_crossed(const monitor::Tracker& tracker, const Transcript& failed);

/// Whether a slower run of the same moves has passed, and has had the event or the exit for which
/// the first one failed.
bool shows_crossing(const Transcript& failed, const Transcript& slower);

}  // namespace gtc::testing

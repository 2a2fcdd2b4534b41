// Decides whose fault it is that a deadline was missed.
#pragma once

#include "monitor/testing/run/context.h"
#include "monitor/testing/run/transcript.h"

namespace gtc::testing {

// Note [Blame]
//
// A deadline that only the implementation can meet may still be missed through no fault of its own.
//
//   - It may have been waiting for gtc: see Note [Obligations]. The run is then repeated up to the
//     arming of the deadline, after which gtc does its part at once.
//   - It may have been waiting for an event that gtc has sent since the arming. It is then to blame
//     only if the answer does not come within the whole duration after that event either.
//   - It may still have been starting, behind a wrapper that reads its input. The run is then
//     repeated, and begins with a wait for the start.

/// When things happened in the run, as far as that bears on its deadlines.
struct RunTimes {
  Duration last_sent;
  /// Until this time the implementation may still have been starting.
  Duration started;
};

/// How the run ends now that the deadline has been missed, or a timeout could not be followed.
/// `timed` is the state in which that happened.
Ending blame_for(const Context& context, const monitor::Firing& missed,
                 const monitor::TimedState& timed, const RunTimes& times);

/// The ending for an answer that is late, but in time if counted from gtc's last event.
Ending late_after_gtc(const monitor::Firing& missed);

}  // namespace gtc::testing

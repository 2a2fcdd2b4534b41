#include "monitor/testing/run/blame.h"

#include <string>

namespace gtc::testing {

Ending late_after_gtc(const monitor::Firing& missed) {
  return {.kind = Ending::Kind::undecided,
          .message =
              "a deadline ran out, perhaps because gtc was slow; lengthen it with `-D`, or lower "
              "`--quiet`",
          .cause = Ending::Cause::slow_gtc,
          .armed_at = missed.due - missed.duration};
}

Ending blame_for(const Context& context, const monitor::Firing& missed,
                 const monitor::TimedState& timed, const RunTimes& times) {
  using enum Ending::Kind;
  Obligations& obligations = context.obligations;
  if (missed.reason != gt::Reason::deadline)
    return {undecided, "a timer has passed a limit of the monitor"};
  if (!obligations.is_their_deadline(missed.timer))
    return {abandoned, "a deadline ran out that was gtc's to meet"};
  if (missed.due - missed.duration < times.started && !context.learned.starts_slowly)
    return {undecided, "a deadline ran out while the implementation may have been starting",
            Ending::Cause::slow_start};
  const Answer needs_gtc = obligations.prerequisite(missed.timer, timed).exists;
  if (needs_gtc == Answer::yes) return late_after_gtc(missed);
  if (!obligations.may_meet(missed.timer, timed.state) && obligations.is_owed(timed) != Answer::yes)
    return {abandoned, "a deadline ran out where the implementation could not meet it"};
  if (needs_gtc == Answer::unknown)
    return {
        undecided,
        "a deadline ran out, but the implementation may have been waiting for an event of gtc's"};
  if (times.last_sent + missed.duration > timed.now() + context.options.patience)
    return late_after_gtc(missed);
  return {.kind = deadline,
          .message = "the implementation has missed a deadline",
          .subject = std::to_string(index(missed.timer))};
}

}  // namespace gtc::testing

#include "monitor/testing/follow_up.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/support/text.h"

namespace gtc::testing {

Transcript FollowUp::repeat_promptly(const Transcript& late) {
  Run run(context_, nullptr);
  for (const Move& move : late.moves) {
    if (move.time > late.ending.armed_at) break;
    run.make(move);
  }
  run.send_prerequisites(Move::Pace::at_once);
  Transcript repeated = run.finish();
  if (repeated.ending.kind == Ending::Kind::passed)
    ++result_.notes["gtc was slow and a deadline ran out, but not when gtc did its part at once"];
  return repeated;
}

/// A legal event ends a wait, and so is followed by another.
Transcript FollowUp::repeat_with_wait(const Script& script) {
  constexpr std::size_t most_waits = 10;
  Run run(context_, nullptr);
  for (const Move& move : script) run.make(move);
  for (std::size_t i = 0; i < most_waits; ++i) {
    run.settle();
    const std::size_t known = run.transcript().entries.size();
    run.make({Move::Kind::wait, {}, context_.options.patience});
    if (run.transcript().entries.size() == known) break;
  }
  return run.finish();
}

Transcript FollowUp::check_last_act(Transcript run) {
  if (!known_last_acts_.contains(run.last_act)) {
    Transcript longer = repeat_with_wait(run.moves);
    if (longer.ending.kind >= Ending::Kind::undecided) return longer;
    known_last_acts_.insert(run.last_act);
  }
  ++result_.notes[concat("the implementation ", printable(run.last_act),
                         " when gtc closed its input, which is no failure")];
  return run;
}

/// A program that has not ended cleanly after an illegal event may be stuck in it. That shows if it
/// does not read the same event a second time. What it answers to that one is not judged.
Transcript FollowUp::check_still_reads(Transcript run) {
  Script twice = run.moves;
  twice.push_back(twice.back());
  Transcript probed = replay(context_, twice);
  if (probed.ending.is_failure() && probed.ending.kind != Ending::Kind::violation) return probed;
  if (!run.has_outlived_input || context_.learned.ignores_end_of_input) return run;
  // A wrapper may be reading for it. This run shows whether it would have ended otherwise.
  const Transcript lawful = replay(context_, llvm::ArrayRef(run.moves).drop_back().vec());
  if (!lawful.has_outlived_input)
    run.ending = {Ending::Kind::undecided,
                  "the implementation may hang after an illegal event: only then does it not end "
                  "when its input is closed"};
  return run;
}

Transcript FollowUp::settle(Transcript run) {
  if (run.ending.cause == Ending::Cause::slow_start) {
    context_.learned.starts_slowly = true;
    run = replay(context_, run.moves);
  }
  if (run.ending.cause == Ending::Cause::slow_gtc) run = repeat_promptly(run);
  const auto has_passed = [&] { return run.ending.kind == Ending::Kind::passed; };
  // One that takes turns has shown that it is not stuck by ending its turn.
  if (has_passed() && run.has_fault && context_.options.language != Language::turns &&
      (run.has_outlived_input || !run.last_act.empty()))
    run = check_still_reads(std::move(run));
  if (has_passed() && !run.last_act.empty()) run = check_last_act(std::move(run));
  return run;
}

}  // namespace gtc::testing

// Repeats a run that has not failed but has left a doubt, in a way that settles the doubt.
#pragma once

#include <set>
#include <string>

#include "monitor/testing/result.h"
#include "monitor/testing/run/run.h"

namespace gtc::testing {

/// The doubts are those of Note [Blame] and Note [Closing], and whether an illegal event has made
/// the implementation hang.
class FollowUp {
 public:
  /// It adds notes to `result`.
  FollowUp(const Context& context, Result& result) : context_(context), result_(result) {}

  /// The run whose ending counts in place of this one's, which may be the same.
  Transcript settle(Transcript run);

 private:
  Transcript repeat_promptly(const Transcript& late);
  Transcript repeat_with_wait(const Script& script);
  Transcript check_last_act(Transcript run);
  Transcript check_still_reads(Transcript run);

  const Context& context_;
  Result& result_;
  /// The last acts that have been shown to come only when the input is closed.
  std::set<std::string> known_last_acts_;
};

}  // namespace gtc::testing

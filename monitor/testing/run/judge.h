// Judges what passes in one run, and keeps its transcript. It neither reads nor waits.
#pragma once

#include <optional>

#include "monitor/testing/run/blame.h"
#include "monitor/testing/run/implementation.h"

namespace gtc::testing {

// Note [Closing]
//
// gtc ends a run by closing the implementation's input, and goes on judging until the process ends.
// A crash or malformed output is a failure at any time. But unless the conversation is finished, to
// lose the partner is outside the spec, and a correct program may say goodbye or exit with an
// error. Such a *last act* may also be a late failure that has nothing to do with the closing. So
// the run is repeated with a long wait at its end, in which a late failure shows and a goodbye does
// not.

/// Follows a run, in order to steer it.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// The implementation has spoken in this state, or has had the chance to.
  virtual void note_chance(const monitor::TimedState& timed) = 0;
  /// An event has been accepted, or timeouts have fired.
  virtual void note_taken(const monitor::Taken& taken, bool is_theirs) = 0;
};

class Judge {
 public:
  /// `observer` may be null.
  Judge(const Context& context, RunObserver* observer, Duration start);

  /// Once the run is over, only a crash or malformed output can change its ending.
  bool is_over() const { return is_over_; }
  const monitor::TimedState& timed() const { return timed_; }
  const Transcript& transcript() const { return transcript_; }
  std::size_t event_count() const { return transcript_.entries.size(); }
  /// If a deadline has been missed and the verdict is still open, the time at which it falls. See
  /// Note [Blame].
  std::optional<Duration> verdict_time() const;
  /// Whether the event is legal now, or for a fault illegal, and may still be sent.
  bool suits(const Move& move) const;

  void note_move(Move move);
  /// The implementation has had the chance to speak.
  void note_chance();
  /// It has written something, at this time or later.
  void note_output(Duration time) { times_.started = std::min(times_.started, time); }

  void pass_time(Duration until);
  /// The implementation has read the event at this time. Returns false if that was too late.
  bool take_ours(const Move& move, Duration time, bool cannot_have_crossed);
  void take_theirs(WireEvent event, const Arrival& arrival);
  /// `status` is as `waitpid` gives it, and absent if the process has only closed a pipe.
  void take_exit(std::optional<int> status);
  /// gtc has closed the implementation's input. This stops the clock. See Note [Closing].
  void note_closing();
  void note_outlived_input() { transcript_.has_outlived_input = true; }

  /// The first ending counts, unless only a later one is a failure.
  void end(Ending ending);

 private:
  /// A missed deadline whose answer may still come in time after gtc's last event.
  struct Overdue {
    monitor::Firing missed;
    /// The number of events before it, and the time at which it was seen.
    std::size_t event_count;
    Duration time;
  };

  bool is_observed() const { return observer_ != nullptr && !transcript_.has_fault; }
  bool is_refusal(const WireEvent& event) const;
  void take_missed(const monitor::Firing& missed);
  void decide_overdue();
  gt::Reason step(const WireEvent& event, const Arrival& arrival);
  void take_after_closing(const WireEvent& event);
  void note_last_act(std::string act);

  const Context& context_;
  const monitor::Tracker& tracker_ = context_.tracker;
  RunObserver* observer_;
  Transcript transcript_;
  monitor::TimedState timed_;
  RunTimes times_;
  std::optional<Overdue> overdue_;
  bool is_closed_ = false;
  /// Whether gtc has closed the input of a conversation that was not finished.
  bool is_cut_off_ = false;
  bool is_over_ = false;
};

}  // namespace gtc::testing

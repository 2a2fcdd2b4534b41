// One conversation with a new process of the implementation, which is judged as it goes.
#pragma once

#include <optional>
#include <string>

#include "monitor/cover/tracker.h"
#include "monitor/testing/debts.h"
#include "monitor/testing/implementation.h"
#include "monitor/testing/transcript.h"

namespace gtc::testing {

/// What all the runs of a test share.
struct Rig {
  /// The quiet time in here grows when it proves too short.
  Options& options;
  const monitor::Tracker& tracker;
  Wire& wire;
  const Debts& debts;
  service::Host& host;
};

/// Follows a run, in order to steer it.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// The implementation has spoken in this state, or has had the chance to.
  virtual void note_chance(const monitor::TimedState& timed) = 0;
  /// An event has been accepted, or timeouts have fired.
  virtual void note_taken(const monitor::Taken& taken, bool is_theirs) = 0;
};

/// Once the run is over, the functions that move it on do nothing.
class Run {
 public:
  /// `observer` may be null.
  Run(const Rig& rig, RunObserver* observer);

  bool is_over() const { return is_over_; }
  const monitor::TimedState& timed() const { return timed_; }
  const Transcript& transcript() const { return transcript_; }

  /// Judges what the implementation has to say, and waits for what it owes.
  void settle();
  /// Returns false if the move does not suit the state, and so was not made.
  bool make(const Move& move);
  /// Settles, and ends the run.
  Transcript finish();

 private:
  bool takes_turns() const { return rig_.options.language == Language::turns; }
  Duration patience() const;
  void end(Ending::Kind kind, std::string message = {}, std::string cause = {});

  bool deliver(std::string_view bytes, Duration& time);
  bool send(const Move& move);
  bool suits(const Move& move) const;

  bool receive(Duration until);
  bool finish_turns();
  bool listen(Duration until);
  void listen_until_quiet();
  std::optional<Duration> next_due(bool is_owed) const;
  bool await();

  void advance(Duration until);
  void judge(WireEvent event, const Arrival& arrival);
  bool is_refusal(const WireEvent& event) const;
  void judge_missed(const monitor::Firing& firing);
  void judge_exit();

  const Rig& rig_;
  const monitor::Tracker& tracker_ = rig_.tracker;
  RunObserver* observer_;
  Implementation implementation_;
  Transcript transcript_;
  monitor::TimedState timed_;
  /// The lines of ours that the implementation has yet to finish answering.
  std::size_t open_turns_ = 0;
  Duration last_sent_ = {};
  /// Whether it has read or written anything.
  bool has_started_ = false;
  bool is_settled_ = false;
  bool has_sent_fault_ = false;
  bool is_over_ = false;
};

/// Makes those of the moves that suit the states which it comes to.
Transcript replay(const Rig& rig, const Script& script);

}  // namespace gtc::testing

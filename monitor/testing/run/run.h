// One conversation with a new process of the implementation, in which gtc makes its moves.
#pragma once

#include "monitor/testing/run/waiter.h"

namespace gtc::testing {

/// Once the run is over, the functions that move it on do nothing.
class Run {
 public:
  /// `observer` may be null.
  Run(const Context& context, RunObserver* observer);

  bool is_over() const { return judge_.is_over() || judge_.verdict_time(); }
  const monitor::TimedState& timed() const { return judge_.timed(); }
  const Transcript& transcript() const { return judge_.transcript(); }

  /// Judges what the implementation has to say, and waits for what it owes.
  void settle();
  /// Returns false if the move does not suit the state, and so was not made.
  bool make(const Move& move);
  /// Sends what the implementation may be waiting for before it meets a deadline that is armed. See
  /// Note [Obligations].
  void send_prerequisites(Move::Pace pace);
  /// Does that, hears the implementation out, and closes its input.
  Transcript finish();

 private:
  Duration time_to_spare() const;
  Duration end_of_pause(const Move& move) const;
  bool await_long_silence(const Move& move);
  bool send(const Move& move);
  bool send_prerequisite(TimerId timer, Move::Pace pace);

  const Context& context_;
  Judge judge_;
  Channel channel_{context_, judge_};
  Waiter waiter_{context_, judge_, channel_};
  /// Whether `settle` has been called, and nothing has happened since that calls for it again.
  bool is_settled_ = false;
};

/// Makes those of the moves that suit the states which it comes to.
Transcript replay(const Context& context, const Script& script);

}  // namespace gtc::testing

// Passes events to and from the process of one run, and hands all that it hears to the judge.
#pragma once

#include <string>

#include "monitor/testing/run/judge.h"

namespace gtc::testing {

/// Times are those of `service::wall_time`. Nothing here waits once the run is over, except
/// `close`.
class Channel {
 public:
  /// Starts the process. Throws Failure if that cannot be done.
  Channel(const Context& context, Judge& judge);

  bool takes_turns() const { return context_.options.language == Language::turns; }
  bool has_open_turn() const { return open_turns_ > 0; }
  /// The longest that gtc waits, which is `--startup` while the implementation may be starting.
  Duration patience() const;
  /// What a report says of a wait in which no event has come.
  std::string describe_silence(Duration length) const;

  /// Returns false, and ends the run, unless the implementation reads the bytes. `time` becomes the
  /// time at which it did.
  bool deliver(std::string_view bytes, Duration& time);
  /// Judges one frame. Returns false if none has come by that time.
  bool receive(Duration until);
  /// Returns true as soon as the implementation has reported an event.
  bool listen(Duration until);
  /// Waits for the end of each open turn. Returns whether the implementation has reported an event.
  bool finish_turns();
  /// Closes the implementation's input, and judges the rest of its output and its end. See
  /// Note [Closing].
  void close();

 private:
  Duration startup_end() const { return judge_.transcript().start + context_.options.startup; }
  void take(const Arrival& arrival);
  std::string unfinished_frame() const;

  const Context& context_;
  Judge& judge_;
  Implementation implementation_;
  /// The lines of ours that the implementation has yet to finish answering.
  std::size_t open_turns_ = 0;
  /// The frames so far, without the ends of turns.
  std::size_t frame_count_ = 0;
  bool is_closed_ = false;
};

}  // namespace gtc::testing

// Decides how long gtc listens to the implementation, and what it means if nothing comes.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

#include "monitor/testing/run/channel.h"

namespace gtc::testing {

/// Each wait also lasts while the implementation owes an event, or has a deadline to meet for which
/// it needs nothing from gtc. See Note [Obligations].
class Waiter {
 public:
  Waiter(const Context& context, Judge& judge, Channel& channel)
      : context_(context), judge_(judge), channel_(channel) {}

  /// Before a move: waits for a pause in the implementation's events, but not for long, since gtc
  /// may have to interrupt one that never stops.
  void await_pause();
  /// Waits for a silence of this length, which is asked for again after each event. Returns false
  /// if the implementation is still sending when gtc's patience is used up.
  bool await_silence(llvm::function_ref<Duration()> length);
  /// At the end of a run: hears all that the implementation has to say. Returns how the run ends if
  /// nothing else goes wrong.
  Ending await_end();

 private:
  void listen_until_quiet();
  bool awaits_deadline(TimerId timer, Duration armed_by);
  std::optional<Duration> next_due(Duration armed_by);
  bool await_obligation(Duration armed_by);

  const Context& context_;
  Obligations& obligations_ = context_.obligations;
  Judge& judge_;
  Channel& channel_;
};

}  // namespace gtc::testing

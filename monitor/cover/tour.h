// Writes a short set of conversations that takes every transition, for `simulate --cover`.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/cover/search.h"
#include "monitor/simulate/ending.h"

namespace gtc::monitor {

/// A conversation goes to the nearest transition that none has taken, again and again, and then to
/// an end. The result is not the shortest there is, which with data could not be computed.
class Tour {
 public:
  Tour(Sampler& sampler, const Budget& budget);

  /// Writes the next conversation as JSON Lines. Returns false if no further transition was found,
  /// and then ends the log with a record that moves its clock, if a timeout needs that to fire.
  bool write(const std::string& key, llvm::raw_ostream& out);

  bool is_complete() const { return left_ == 0; }
  /// After the last conversation: a warning for each thing that the log lacks.
  std::vector<Diagnostic> shortfalls() const;

 private:
  using Trace = std::vector<TimedEvent>;

  SearchGoal goal() const;
  void note(const Taken& taken);
  void follow(const std::vector<TrackedStep>& steps, TimedState& timed, Trace& trace);
  void end(TimedState& timed, Trace& trace);
  std::optional<std::vector<Duration>> times_from(const Literals& inputs, Duration start,
                                                  const Trace& trace) const;

  Sampler& sampler_;
  Tracker tracker_;
  StepFinder finder_{tracker_, sampler_};
  EndFinder ends_{tracker_.simulator(), sampler_};
  IdVector<TransitionId, bool> is_taken_;
  std::size_t left_;
  Duration start_time_;
  /// The values with which conversations may start.
  std::vector<Literals> inputs_;
  std::size_t deep_steps_;
  /// One search from all those starts, which goes on for each new conversation.
  std::optional<NoveltySearch> from_start_;
  /// The latest time at which a conversation ends with a timeout.
  std::optional<Duration> final_timeout_;
  std::size_t unended_count_ = 0;
  std::size_t unshifted_count_ = 0;
};

}  // namespace gtc::monitor

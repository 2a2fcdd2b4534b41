// A feed is a source of records for a session, together with the place for its checkpoints.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>
#include <cstdint>
#include <memory>

#include "monitor/loop/record_loop.h"

namespace gtc::service {

class Session;

/// Thrown by `Session::poll`, through the feed, when the host wants to stop.
struct Cancelled {};

class Feed {
 public:
  virtual ~Feed() = default;

  /// Gives every record to the session's loop. Throws Cancelled or Failure.
  virtual void read() = 0;
  /// Whether the input has an end, so that cancelling leaves existing records unjudged.
  virtual bool is_finite() const = 0;
  /// Called after the loop has reported the findings that the end of the input brings about.
  virtual void close() {}
};

/// Reads the files and pipes of `Options::logs`, and keeps checkpoints in a file.
std::unique_ptr<Feed> log_feed(Session& session);
/// Reads the stream of `Options::nats`, and keeps checkpoints in the broker. A program that calls
/// this links either gtc_broker, or gtc_no_broker, where it only throws Failure.
std::unique_ptr<Feed> stream_feed(Session& session);

/// The time of day. A later run can go on from it, but it never jumps while this process lasts.
Duration wall_time();

/// Measures how long a live input has been silent.
class SilenceTimer {
 public:
  /// Tells the loop the length of the silence. `progress` is any number that changes when a record
  /// arrives.
  void update(std::uint64_t progress, monitor::RecordLoop& loop);

 private:
  std::uint64_t progress_ = 0;
  Duration since_ = wall_time();
};

/// Decides when the next checkpoint is written: after `period`, or later if that is needed to keep
/// saving under a tenth of the running time.
class CheckpointSchedule {
 public:
  explicit CheckpointSchedule(Duration period) : period_(period) {}

  /// A checkpoint is due only if the totals have changed, or the caller has other changes to save.
  bool is_due(const monitor::Totals& totals, bool has_other_changes) const {
    return (has_other_changes || totals != saved_) && Clock::now() - last_ >= wait_;
  }

  void note_restored(const monitor::Totals& totals) { saved_ = totals; }
  /// Calls `save`, and schedules the next checkpoint by how long that took.
  void run(const monitor::Totals& totals, llvm::function_ref<void()> save);

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::duration<double> period_;
  std::chrono::duration<double> wait_ = period_;
  Clock::time_point last_ = Clock::now();
  monitor::Totals saved_;
};

}  // namespace gtc::service

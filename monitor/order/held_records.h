// The sorting of `--order time`: records are held back, and released in the order of their times.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "monitor/checkpoint/coding.h"
#include "monitor/log/mapping.h"
#include "monitor/order/time_queue.h"

namespace gtc::monitor {

/// The events that have been read but not yet checked. It remembers how far it has released them,
/// and so can tell that a record arrives too late for its place.
class HeldRecords {
 public:
  struct Held {
    Duration time{};
    /// The number of its file in the log.
    std::size_t file = 0;
    Record record;
  };

  explicit HeldRecords(const Mapping& mapping) : mapping_(mapping) {}

  bool empty() const { return queue_.size() == 0; }

  /// Copies an event, without its preview. If later times have been released already, it returns by
  /// how much the event is late. The event then comes first in the next release.
  std::optional<Duration> push(Duration time, std::size_t file, const Record& record);
  /// Gives `take` the records up to the time `until`, in order. Before each, and at the end,
  /// `pass_time` is told how far the release has got, which is never behind an earlier release.
  void release(Duration until, llvm::function_ref<void(Duration)> pass_time,
               llvm::function_ref<void(Held&)> take);
  /// Forgets how far records have been released, so that no time counts as late.
  void start_over() { released_.reset(); }

  void save(Encoder& out);
  /// `file_count` is the number of files in the checkpoint.
  void restore(Decoder& in, std::size_t file_count);

 private:
  const std::vector<SlotId>& slots();
  void decode(Decoder& in);

  const Mapping& mapping_;
  /// The slots to copy. They are found on first use, since values may be asked for until the
  /// reading starts.
  std::vector<SlotId> slots_;
  TimeQueue queue_;
  /// The time up to which all records have been released.
  std::optional<Duration> released_;
  Encoder encoder_;
  /// The record that was decoded last.
  Held current_;
};

}  // namespace gtc::monitor

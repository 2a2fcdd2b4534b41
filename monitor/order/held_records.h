// The sorting of `--order time`: records are held back, and released in the order of their times.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <optional>
#include <string>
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

  /// `tiebreak` is the slot of the value that orders records of equal time, if one does.
  HeldRecords(const Mapping& mapping, std::optional<SlotId> tiebreak)
      : mapping_(mapping), tiebreak_(tiebreak) {}

  bool empty() const { return queue_.size() == 0; }

  /// Copies an event, without its preview. If later times have been released already, it returns by
  /// how much the event is late. The event then comes first in the next release. `nanoseconds`
  /// is what its time has beyond `time`, from -999 to 999.
  std::optional<Duration> push(Duration time, int nanoseconds, std::size_t file,
                               const Record& record);
  /// Gives `take` the records up to the time `until`, in order. Before each, and at the end,
  /// `pass_time` is told how far the release has got, which is never behind an earlier release.
  /// `poll` is called now and then, unless it is null. If it throws, no record is lost.
  void release(Duration until, llvm::function_ref<void(Duration)> pass_time,
               llvm::function_ref<void(Held&)> take, llvm::function_ref<void()> poll);
  /// Forgets how far records have been released, so that no time counts as late.
  void start_over() { released_ = last_time_ = std::nullopt; }

  void save(Encoder& out);
  /// `file_count` is the number of files in the checkpoint.
  void restore(Decoder& in, std::size_t file_count);

 private:
  const std::vector<SlotId>& slots();
  void encode(Duration time, int nanoseconds, std::size_t file, const Record& record);
  void decode(Decoder& in);
  void decode(const TimeQueue::Item& item);
  void pop_simultaneous_spans(std::vector<TimeQueue::Item>& items);

  const Mapping& mapping_;
  std::optional<SlotId> tiebreak_;
  /// The slots to copy. They are found on first use, since values may be asked for until the
  /// reading starts.
  std::vector<SlotId> slots_;
  TimeQueue queue_;
  /// The time up to which all records have been released.
  std::optional<Duration> released_;
  /// The time and the tiebreak of the record that was released last.
  std::optional<Duration> last_time_;
  std::string last_tiebreak_;
  /// The bytes of the record that was encoded last, which start with its tiebreak.
  Encoder encoder_;
  std::size_t tiebreak_size_ = 0;
  /// The record that was decoded last.
  Held current_;
};

}  // namespace gtc::monitor

// The latest events of one conversation, kept cheaply in case it comes to be charted.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "monitor/loop/record_loop.h"

namespace gtc::monitor {

/// Most conversations are never shown. So this keeps copies of their records, and makes the events
/// of a chart only on demand.
class RecentEvents {
 public:
  /// What the recent events of all conversations have in common.
  struct Context {
    RecordLoop& loop;
    /// The number of events to keep at least.
    std::size_t capacity;
    /// The slots to copy from a record.
    std::vector<SlotId> slots = {};
  };

  /// Whether a record would take more room than its event in a chart, and so should be added as
  /// that.
  static bool is_too_long(const Record& record, const Context& context);

  /// Adds an event of the loop's current file.
  void add(const AcceptedRecord& event, const Context& context);
  /// Adds an event that has been charted already, and has no refusal.
  void add(const Chart::Event& event, const Context& context);

  /// `finish` gives an event that was added as a record its place.
  Chart chart(const Context& context,
              llvm::function_ref<Chart::Event(Chart::Event, Place)> finish) const;

 private:
  void make_room(const Context& context);

  Encoder bytes_;
  /// How many events `bytes_` has, and where the one after the first `capacity` starts.
  std::uint32_t count_ = 0;
  std::size_t middle_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace gtc::monitor

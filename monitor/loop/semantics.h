// The interface between the record loop and a notation.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "monitor/checkpoint/envelope.h"
#include "monitor/log/record.h"
#include "monitor/loop/finding.h"

namespace gtc::monitor {

struct Lifetime;

/// The meaning of one spec for a log: it keeps the conversations, decides each event, and reports
/// its findings to the RecordLoop. Its constructor asks the mapping for the values that it reads.
class Semantics {
 public:
  /// What the loop has to know of the spec's timers.
  struct TimerSummary {
    /// Whether a timer can ever fire.
    bool can_fire = false;
    std::vector<Duration> durations = {};
    bool reads_now = false;
  };

  virtual ~Semantics() = default;

  /// What reports call a conversation.
  virtual const char* noun() const = 0;

  /// The slot of the conversation's key, if an array there can send an event to several.
  virtual std::optional<SlotId> key_slot() const { return {}; }
  /// The chart's event for a copy of the record of an AcceptedRecord, which may lack its key.
  virtual Chart::Event chart_accepted(const Record& /*record*/, NameId /*name*/) const {
    return {};
  }

  /// As RecordSink::preview, and so it may run on any thread.
  virtual void preview(std::span<Record> records) const = 0;
  /// Checks records of the loop's current file, which are in their final order.
  virtual void check(std::span<const Record> records) = 0;
  /// Whether an event is skipped whatever came before it, so that it needs no place in the order.
  virtual bool is_skipped(const Record& record) = 0;
  /// Counts a conversation that has no events, and reports it if it cannot end so.
  virtual void check_empty(const Record& /*record*/) {}
  /// Reports the conversations that cannot end where the log does.
  virtual void end_all() = 0;

  // Lifetimes calls these as time passes, with the lifetimes that the semantics has given to it.
  virtual TimerSummary timers() const { return {}; }
  virtual void for_each_lifetime(llvm::function_ref<void(Lifetime&)> visit) = 0;
  /// When the conversation's next timer is due, on the conversation's own clock.
  virtual std::optional<Duration> next_due(const Lifetime& /*lifetime*/) const { return {}; }
  /// Fires the timers that are due before `until`. Then it frees the conversation or schedules it.
  virtual void wake(Lifetime& /*lifetime*/, Duration /*until*/) {}
  /// Reports that the conversation has been quiet for `--silence`, unless it is finished.
  virtual void report_silent(const Lifetime& lifetime) = 0;
  /// Reports the conversation as idle, and frees it.
  virtual void end_idle(Lifetime& lifetime) = 0;

  /// The digests of the spec, which a checkpoint must match.
  virtual Signature signature() = 0;
  /// Writes the last part of a checkpoint. See Note [Checkpoints].
  virtual void save(Encoder& out) = 0;
  virtual void restore(Decoder& in) = 0;
  /// Whether a timer of the spec has a `where`, which the checkpoints of format 1 ignored.
  virtual bool has_timer_conditions() const { return false; }

  /// The number of conversations in memory.
  virtual std::size_t open_count() const = 0;
  virtual CoverageReport coverage() = 0;
  /// An error if the totals of the whole log suggest that the options do not suit it.
  virtual std::optional<Diagnostic> advice() const { return {}; }
};

}  // namespace gtc::monitor

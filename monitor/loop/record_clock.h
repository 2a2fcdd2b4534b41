// Where the record loop gets the time: from the records, or from the machine's clock.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "monitor/log/time.h"
#include "monitor/loop/options.h"
#include "monitor/loop/semantics.h"
#include "monitor/order/log_clock.h"

namespace gtc::monitor {

class RecordLoop;

/// Reads the time that each record states, moves the log's clock by it, and reports the times that
/// cannot be read or are strays.
class RecordClock {
 public:
  explicit RecordClock(RecordLoop& loop);

  /// Asks the mapping for the records' times, if the spec's timers or the options need them.
  void set_up(const Semantics::TimerSummary& timers);
  bool reads_times() const { return slot_.has_value(); }
  /// What the times are read for, as in "`--idle` needs". Empty if they are not read.
  const std::string& needed_by() const { return needed_by_; }

  /// Parses the records' times as far as any thread can.
  void preview(std::span<Record> records) const;
  /// Whether `read` is sure to take the time in the record's preview.
  bool takes_preview(const Record& record) const {
    const std::optional<ParsedTime>& parsed = record.preview.time;
    return parsed && reader_.takes(*parsed) && !(is_read_as_now_ && parsed->time < Duration());
  }

  /// Reads the time of a record of the current file, which becomes the current record. Returns
  /// false if the time cannot be read, after reporting the record as malformed.
  bool read(const Record& record, bool is_skipped);
  /// The time that the current record states, if times are read and it has one.
  const std::optional<Duration>& stated() const { return stated_; }
  /// What the current record's time has beyond `stated`, which is in microseconds.
  int nanoseconds(const Record& record) const {
    return reader_.nanoseconds_past(record.cells[*slot_].text, *stated_);
  }
  /// Makes a record that was held back the current one.
  void set_stated(Duration time) { stated_ = time; }
  /// When the current record's event happens. One that states no time happens at the latest that
  /// was seen, unless timers would depend on that guess.
  std::optional<Duration> event_time() const {
    return stated_ || needs_stated_time_ ? stated_ : log_.latest_with_last();
  }

  /// Reports the record as malformed.
  void report_missing_time(const Record& record);
  /// Whether a record was malformed for its time alone.
  bool lacks_times() const { return lacks_times_; }

  /// Sets the log's clock from the machine's.
  void advance(Duration time_of_day);
  /// At the end of the log: confirms the last record's time, or reports it as a stray.
  void trust_last() { report_stray(log_.trust_last()); }
  LogClock& log() { return log_; }

  void save(Encoder& out) const;
  void restore(Decoder& in);
  /// Reads what format 1 has of the clock, from among the state of a global type.
  void restore_format_1(Decoder& in, bool lacked_times, std::optional<Duration> now);

 private:
  void observe_early_times();
  void report_stray(const std::optional<LogClock::Stray>& stray);

  RecordLoop& loop_;
  LogClock log_;
  TimeReader reader_;
  std::optional<SlotId> slot_;
  std::string needed_by_;
  bool needs_stated_time_ = false;
  /// The checks rely on `now` not being negative.
  bool is_read_as_now_ = false;
  std::optional<Duration> stated_;
  bool lacks_times_ = false;
  /// The times of the last two skipped records before the first event, as they are written. Only
  /// that event shows whether they have its format, and two are enough to set the log's clock.
  std::vector<std::pair<std::string, LogLine>> early_times_;
  /// What `advance` adds to the time of day, if the machine's clock has been set back.
  Duration wall_offset_{};
  bool has_advanced_ = false;
};

}  // namespace gtc::monitor

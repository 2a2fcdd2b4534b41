// The part of a judge that is the same for every kind of spec: it takes the records, reads their
// times, puts them in order, and keeps count.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "monitor/checkpoint/envelope.h"
#include "monitor/log/time.h"
#include "monitor/loop/findings.h"
#include "monitor/order/held_records.h"
#include "monitor/order/log_clock.h"

namespace gtc::monitor {

/// What decides the order of a conversation's events.
enum class Order : std::uint8_t {
  /// The log does. If its times are read and say otherwise, that is a finding.
  checked,
  /// The log does, whatever its times say.
  given,
  /// The times do.
  time
};

struct TimeOptions {
  /// That of `--time-format`.
  std::string format = {};
  Order order = Order::checked;
  /// With Order::time, how far a record may be behind the log's clock when it comes. Without this,
  /// no record is judged until all are read.
  std::optional<Duration> lateness = {};
  /// If so, the caller tells the time by `advance`, and no record's is read.
  bool has_own_clock = false;
  /// Whether records come as they happen, from a pipe or a stream, so that no finding may wait for
  /// the end of the log.
  bool is_live = false;
};

class LogJudge : public RecordSink {
 public:
  /// The records that follow are from this file. If it `goes_on`, they come after any that it gave
  /// last.
  void open(const std::string& file, bool goes_on) { files_.open(file, goes_on); }

  void take(std::span<const Record> records) final;

  /// The records of the open file from line `first` to `last` are lost.
  void miss(std::uint64_t first, std::uint64_t last);

  /// For a judge with a clock of its own. Its time never goes back.
  void advance(Duration time_of_day);
  /// Says that a live log has had no record for this long, and has none on its way.
  void note_silence(Duration length, Duration time_of_day);

  /// Whether it has records that it has not judged, as Order::time makes it wait for earlier ones.
  bool holds_records() const { return held_ && !held_->empty(); }
  /// Says that the logs have been read to their ends, and judges the held records but for those
  /// that a later run may have to precede. It calls `pulse` now and then, which may throw.
  void judge_held(llvm::function_ref<void()> pulse);
  /// Forgets the held records and the log's clock. This is for files that were read only in part,
  /// where the missing records may be the earlier ones.
  void drop_held();

  /// Reports what the end of the log brings about. No record and no checkpoint may follow.
  void finish();

  /// Of the spec.
  virtual Signature signature() = 0;
  void save(Encoder& out);
  /// Reads the rest of a checkpoint that a judge with the same signature and options saved. It
  /// comes before any record. Throws Failure, after which the judge is of no use.
  void restore(Decoder& in);

  /// Of the conversations in memory.
  virtual std::size_t open_count() const = 0;
  const Totals& totals() const { return totals_; }
  Place place(Position position) const { return files_.place(position); }
  /// Whether a record was malformed for its time alone.
  bool lacks_times() const { return lacks_times_; }
  /// What the times are read for, as in "`--idle` needs". Empty if they are not read.
  const std::string& time_needed_by() const { return time_needed_by_; }

 protected:
  explicit LogJudge(const TimeOptions& options)
      : time_reader_(options.format), time_options_(options) {}

  /// Ends the constructor of a judge. `needed_by` is empty if it has no use for times itself.
  /// `longest` is the longest wait that it knows of.
  void want_time(Mapping& mapping, std::string needed_by, Duration longest = {});
  void add_reporter(RecordReporter& reporter) { reporters_.add(reporter); }

  /// Sets `time_` for a record of the current file, and moves the log's clock. Returns false if the
  /// time cannot be read, after reporting the record as malformed.
  bool read_time(const Record& record, bool is_skipped) {
    return held_ || !time_slot_ || read_stated_time(record, is_skipped);
  }
  /// Reports the record as malformed.
  void refuse_for_no_time(const Record& record);
  void refuse_for_no_key(const Record& record);

  /// Counts a record that is malformed or that no `--regex` matches.
  void take_non_event(const Record& record);
  /// `label` is that of an event which `--ignore-unknown` skips.
  void skip(std::uint64_t line, std::string_view label = {});
  void malformed(std::uint64_t line, const std::string& message);
  void report(const Disorder& disorder);

  void save_totals(Encoder& out) const;
  void restore_totals(Decoder& in);

  Totals totals_;
  LogFiles files_;
  LogClock log_clock_;
  TimeReader time_reader_;
  /// The time that the record in hand states, if times are read.
  std::optional<Duration> time_;
  bool lacks_times_ = false;

 private:
  /// Judges records of the current file, in their final order.
  virtual void judge(std::span<const Record> records) = 0;
  /// Whether an event is skipped whatever came before it, so that it needs no place in the order.
  virtual bool is_skipped(const Record& record) = 0;
  /// The log's clock has reached `now`, which may be earlier than the time before.
  virtual void pass_time(Duration /*now*/) {}
  virtual bool has_pending_timer() { return false; }
  /// Ends the conversations that are still open.
  virtual void end_all() = 0;
  virtual void save_state(Encoder& out) = 0;
  virtual void restore_state(Decoder& in) = 0;

  bool read_stated_time(const Record& record, bool is_skipped);
  void observe_early_times();
  void report_stray(const std::optional<LogClock::Stray>& stray);
  void hold(const Record& record);
  void release(Duration until, llvm::function_ref<void()> pulse = nullptr);
  void follow_clock();

  TimeOptions time_options_;
  Reporters<RecordReporter> reporters_;
  std::optional<SlotId> time_slot_;
  std::string time_needed_by_;
  /// The times of the last two skipped records before the first event, as they are written. Only
  /// that event shows whether they are of its kind, and two are enough to set the log's clock.
  std::vector<std::pair<std::string, Position>> early_times_;
  /// With Order::time: the records that wait, and the time up to which all have been judged.
  std::optional<HeldRecords> held_;
  std::optional<Duration> released_;
  /// What `advance` adds to the time of day, which was set back since an earlier run.
  Duration wall_offset_{};
  bool has_advanced_ = false;
};

}  // namespace gtc::monitor

// The one loop through which the records of a log pass, whatever the notation of the spec.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringSet.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/workers.h"
#include "monitor/loop/disorder.h"
#include "monitor/loop/duplicates.h"
#include "monitor/loop/lifetimes.h"
#include "monitor/loop/record_clock.h"
#include "monitor/loop/semantics.h"
#include "monitor/loop/violation_kinds.h"
#include "monitor/order/held_records.h"

namespace gtc::monitor {

using SemanticsFactory = llvm::function_ref<std::unique_ptr<Semantics>(RecordLoop&)>;

/// Takes records from a reader, and passes them in batches to the Semantics of the spec. On the way
/// it sorts them and drops duplicates, if the options ask for that, and then gives each
/// conversation of an event its own copy. It lets time pass between the records, counts the
/// findings that come back, and hands those to the printers.
class RecordLoop final : public RecordSink {
 public:
  /// Throws Failure if the options do not suit the spec.
  RecordLoop(LoopOptions options, Mapping& mapping, SemanticsFactory make_semantics);
  RecordLoop(const RecordLoop&) = delete;
  RecordLoop& operator=(const RecordLoop&) = delete;

  /// The printer gets every later finding, after the printers that were added before it.
  void add_printer(Printer& printer) { printers_.push_back(&printer); }

  /// The records that follow are from this file. If it `goes_on`, they continue those that a file
  /// of this name gave last.
  void open(const std::string& file, bool goes_on) { files_.open(file, goes_on); }
  void preview(std::span<Record> records) const override {
    semantics_->preview(records);
    clock_.preview(records);
  }
  void take(std::span<const Record> records) override;
  /// Turns Order::checked into Order::time. Throws Failure if only the user can decide that.
  void expect_spans() override;
  /// Reports that the records of the open file from line `first` to `last` are lost.
  void miss(std::uint64_t first, std::uint64_t last);

  /// Tells the time, with TimeOptions::has_own_clock. The loop's time never goes back.
  void advance(Duration time_of_day);
  /// Says that a live log has had no record for this long, and has none on its way.
  void note_silence(Duration length, Duration time_of_day);

  bool sorts() const { return options_.time.order == Order::time; }
  /// Whether records are held back by Order::time, because earlier ones may still come.
  bool holds_records() const { return held_ && !held_->empty(); }
  /// Says that the logs have been read to their ends. This checks the held records, except those
  /// that the records of a later run may precede. It calls `poll` now and then, which may throw.
  void check_held(llvm::function_ref<void()> poll);
  /// Forgets the held records and the log's clock. This is for files that were read only in part,
  /// where the missing records may be the earlier ones.
  void drop_held();

  /// Reports what the end of the log brings about. No record and no checkpoint may follow.
  void finish();

  /// Writes the loop's part of a checkpoint. See Note [Checkpoints].
  void save(Encoder& out);
  /// Reads what a loop with the same signature and options saved. This must precede any record.
  /// Throws Failure if the bytes are damaged, after which the loop is of no use.
  void restore(Decoder& in);

  const LoopOptions& options() const { return options_; }
  Semantics& semantics() const { return *semantics_; }
  const Totals& totals() const { return totals_; }
  const ViolationKinds& kinds() const { return kinds_; }
  /// Null without `--dedupe`.
  const Duplicates* duplicates() const { return duplicates_ ? &*duplicates_ : nullptr; }

  // The rest is for the Semantics, and for the parts of the loop.

  Totals& totals() { return totals_; }
  Workers& workers() { return workers_; }
  Mapping& mapping() { return mapping_; }
  LogFiles& files() { return files_; }
  RecordClock& clock() { return clock_; }
  Lifetimes& lifetimes() { return lifetimes_; }

  /// Reads the time of a record that is about to be checked, and lets time pass, which may free
  /// conversations. Returns false if the record has been reported as malformed for its time.
  bool read_time(const Record& record, bool is_skipped) {
    if (held_ || !clock_.reads_times()) return true;  // `hold` has read it, or nothing needs it
    if (!clock_.read(record, is_skipped)) return false;
    if (clock_.stated()) follow_clock();
    return true;
  }

  /// Counts the finding, and passes it to the printers. Returns its `kind_number`.
  std::optional<std::size_t> report(Finding finding);
  void report(const Disorder& disorder);
  void report_accepted(const AcceptedRecord& event) {
    for (Printer* printer : printers_) printer->note_accepted(event);
  }
  /// `kind` is the number of the kind of the conversation's first violation.
  void report_repair(std::string_view conversation, std::size_t kind, const std::string& repair);
  void report_malformed(const Record& record, const std::string& message);
  void report_missing_key(const Record& record);
  /// `label` is that of an event which `--ignore-unknown` skips.
  void report_skipped(const Record& record, std::string_view label = {});
  /// For a record that is malformed, or that no `--regex` matches.
  void report_non_event(const Record& record);
  void report_freed(std::string_view conversation);

 private:
  void set_up_time();
  void check(std::span<const Record> records);
  void send_to_each(const Record& record);
  void check_unless_duplicate(const Record& record);
  void report_duplicate(const Record& record);
  void answer_skipped(const Record& record, const char* why);
  void follow_clock();
  void hold(const Record& record);
  void release(Duration until, llvm::function_ref<void()> poll = nullptr);

  LoopOptions options_;
  Mapping& mapping_;
  Workers workers_{options_.jobs};
  Totals totals_;
  ViolationKinds kinds_;
  LogFiles files_;
  std::vector<Printer*> printers_;
  RecordClock clock_{*this};
  Lifetimes lifetimes_{*this};
  /// Present with Order::time.
  std::optional<HeldRecords> held_;
  std::optional<Duplicates> duplicates_;
  std::unique_ptr<Semantics> semantics_;
  std::optional<SlotId> key_slot_;
  /// While an event is sent to several conversations: why it has been reported as malformed.
  std::optional<llvm::StringSet<>> faults_of_copies_;
};

}  // namespace gtc::monitor

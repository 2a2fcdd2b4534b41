// Judges each record of a log against an information protocol, and keeps count.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "monitor/bspl/emission_validator.h"
#include "monitor/loop/log_judge.h"
#include "monitor/report/output.h"
#include "monitor/report/report_data.h"

namespace gtc::bspl {

/// The verdict on one record. It lasts only for the call that brings it.
struct Finding {
  monitor::Place place;
  const std::string& file;
  const monitor::Record& record;
  const Enactment& conversation;
  const Ruling& ruling;
  /// Whether no violation in its conversation came before it.
  bool is_first;
};

struct Incomplete {
  /// Of its conversation's latest record.
  monitor::Place place;
  const Enactment& enactment;
  const Enactment& conversation;
  const std::vector<ParameterId>& missing;
};

class Reporter : public monitor::RecordReporter {
 public:
  /// Only for one that is doubtful, unless every record is to be reported.
  virtual void accepted(const Finding& finding) = 0;
  virtual void refused(const Finding& finding) = 0;
  virtual void incomplete(const Incomplete& ending) = 0;
};

class Report : public Reporter {
 public:
  virtual void coverage(const monitor::MessageCoverage& messages) = 0;
  virtual void summary(bool was_interrupted) = 0;
};

struct JudgeOptions : ValidatorOptions {
  bool ignores_unknown = false;
  bool reports_every_record = false;
  /// If not, it keeps no journal, and cannot be saved.
  bool is_saved = false;
  monitor::TimeOptions time = {};
};

class Judge final : public monitor::LogJudge {
 public:
  /// Throws Failure if the options do not suit the protocol.
  Judge(const Protocol& protocol, monitor::Mapping& mapping, JudgeOptions options);

  /// Must precede the records.
  void report_to(Reporter& reporter) {
    add_reporter(reporter);
    reporters_.add(reporter);
  }

  void preview(std::span<monitor::Record> records) const override;
  monitor::Signature signature() override;
  std::size_t open_count() const override { return totals_.conversations; }

  monitor::MessageCoverage coverage() const;
  EmissionValidator& validator() { return validator_; }

 private:
  void judge(std::span<const monitor::Record> records) override;
  bool is_skipped(const monitor::Record& record) override;
  /// Reports the enactments that are incomplete.
  void end_all() override;
  void save_state(monitor::Encoder& out) override;
  void restore_state(monitor::Decoder& in) override;

  void take(const monitor::Record& record);
  bool lacks_key(const monitor::Record& record) const;
  bool lacks_party(const monitor::Record& record) const;
  void judge(const monitor::Record& record);
  bool is_answered(const Enactment& enactment, ParameterId goal) const;
  void note_in_journal(const monitor::Record& record);
  void replay(monitor::Decoder& journal);

  JudgeOptions options_;
  EmissionValidator validator_;
  monitor::Reporters<Reporter> reporters_;
  /// Whether a record that its `conversation` must place is malformed without one.
  bool needs_key_;
  std::size_t slot_count_;
  /// Those that the referee reads, in the order of the journal.
  std::vector<monitor::SlotId> slots_;
  /// Each event, after the number of its file.
  monitor::Encoder journal_;
};

std::unique_ptr<Report> text_report(Judge& judge, const monitor::ReportOptions& options,
                                    llvm::raw_ostream& out);
std::unique_ptr<Report> json_report(Judge& judge, const monitor::ReportOptions& options,
                                    llvm::raw_ostream& out);
/// Puts each finding into `dossier`. The judge must report every record.
std::unique_ptr<Reporter> recording_report(Judge& judge, monitor::ReportData& report_data);

}  // namespace gtc::bspl

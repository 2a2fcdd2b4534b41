// Judges each record of a log against an information protocol, and keeps count.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "monitor/bspl/referee.h"
#include "monitor/report/dossier.h"
#include "monitor/report/output.h"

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

class Report {
 public:
  virtual ~Report() = default;

  /// Only for one that is doubtful, unless every record is to be reported.
  virtual void accepted(const Finding& finding) = 0;
  virtual void refused(const Finding& finding) = 0;
  virtual void skipped(monitor::Place place) = 0;
  virtual void malformed(monitor::Place place, const std::string& message) = 0;
  virtual void incomplete(const Incomplete& ending) = 0;
  virtual void coverage(const monitor::MessageCoverage& messages) = 0;
  virtual void summary(bool was_interrupted) = 0;
};

struct JudgeOptions : RefereeOptions {
  bool ignores_unknown = false;
  bool reports_every_record = false;
};

class Judge final : public monitor::RecordSink {
 public:
  /// Throws Failure if the options do not suit the protocol.
  Judge(const Protocol& protocol, monitor::Mapping& mapping, JudgeOptions options);

  /// Must precede the records.
  void report_to(Report& report) { report_ = &report; }
  /// The records that follow are from this file.
  void open(const std::string& file) { files_.push_back(file); }

  void preview(std::span<monitor::Record> records) const override;
  void take(std::span<const monitor::Record> records) override;

  /// Reports the enactments that are incomplete.
  void finish();

  const monitor::Totals& totals() const { return totals_; }
  monitor::MessageCoverage coverage() const;
  Referee& referee() { return referee_; }

 private:
  void take(const monitor::Record& record);
  void skip(monitor::Place place);
  void judge(const monitor::Record& record, monitor::Place place);
  bool is_answered(const Enactment& enactment, ParameterId goal) const;

  JudgeOptions options_;
  Referee referee_;
  Report* report_ = nullptr;
  std::deque<std::string> files_;
  monitor::Totals totals_;
};

std::unique_ptr<Report> text_report(Judge& judge, monitor::ReportOptions options,
                                    llvm::raw_ostream& out);
std::unique_ptr<Report> json_report(Judge& judge, monitor::ReportOptions options,
                                    llvm::raw_ostream& out);
/// `inner`, but that `dossier` hears of each finding too. The judge must report every record.
std::unique_ptr<Report> recording_report(std::unique_ptr<Report> inner,
                                         monitor::ReportOptions options, Judge& judge,
                                         monitor::Dossier& dossier);

}  // namespace gtc::bspl

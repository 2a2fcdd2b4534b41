// One run of `gtc monitor`, whatever the kind of spec: take a feed, sum up, and give the answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/loop/log_judge.h"
#include "tools/gtc/feed.h"
#include "tools/gtc/job.h"
#include "tools/gtc/metrics.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {

class Session {
 public:
  Session(Job& job, const SharedOptions& shared, const MonitorOptions& options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  Outcome run(const std::vector<std::string>& logs);

  // The rest is for a feed.
  virtual monitor::LogJudge& judge() = 0;
  /// Gives the findings in JSON to `options.on_finding` too.
  virtual void add_report(const monitor::ReportOptions& options) = 0;

  const std::string& title() const { return job_.title(); }
  const MonitorOptions& options() const { return options_; }
  /// Those of the call, with the ids that checkpoints need.
  monitor::ReportOptions report_options(monitor::LogJudge& judge) const;
  /// Of the spec, and of the options that bear on its verdicts.
  monitor::Signature signature(monitor::LogJudge& judge) const;
  monitor::Mapping& mapping() { return mapping_; }
  Metrics& metrics() { return metrics_; }
  Progress& progress() { return progress_; }

  /// Restores the judge from the rest of a checkpoint.
  void resume(monitor::Decoder& in);

  /// Prints the findings so far, so that a checkpoint may cover them.
  void send() { out_.send_durably(); }
  /// Prints them, and sees to the metrics and to an interruption. It should come before each wait.
  void pulse();
  void write_metrics();
  /// Says it on standard error.
  void note(std::string_view text);

 protected:
  bool is_json() const { return is_json_; }
  /// Null unless the call asks for a page or a chart.
  monitor::ReportData* report_data() {
    return options_.needs_report_data() ? &report_data_ : nullptr;
  }
  llvm::raw_ostream& out() { return out_; }

 private:
  virtual void report_coverage() = 0;
  /// Ends the report.
  virtual void sum_up(bool was_interrupted) = 0;
  /// What the call should have said about this log, beyond where its labels are.
  virtual std::optional<Diagnostic> advice() { return std::nullopt; }
  virtual bool has_timer_conditions() const { return false; }

  void sum_up_without_memory();
  void advise();
  void write_page(const std::vector<std::string>& logs, bool was_interrupted);
  void write_logged_chart();
  Outcome outcome(bool is_cut_short);

  Job& job_;
  const SharedOptions& shared_;
  const MonitorOptions& options_;
  bool is_json_;
  monitor::Mapping mapping_;
  monitor::ReportData report_data_;
  Metrics metrics_;
  Progress progress_;
  StandardOutput out_{progress_};
  bool has_summed_up_ = false;
  bool has_metrics_trouble_ = false;
  bool has_failed_to_write_ = false;
};

}  // namespace gtc::tool

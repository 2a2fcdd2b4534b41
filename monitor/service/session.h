// One run of the monitoring service: judge the records of a feed, report, and give an outcome.
//
//   check_options(options, notation, diagnostics);
//   check_files(options);
//   Session session({spec, program, sources, options, host, diagnostics});
//   const Outcome outcome = session.run(*log_feed(session));
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "compiler/driver/spec.h"
#include "monitor/engine/program.h"
#include "monitor/loop/record_loop.h"
#include "monitor/report/report_data.h"
#include "monitor/service/feed.h"
#include "monitor/service/host.h"
#include "monitor/service/metrics.h"
#include "monitor/service/options.h"

namespace gtc::service {

class Session {
 public:
  /// All of these must outlive the session.
  struct Context {
    const driver::Spec& spec;
    /// The result of `monitor::build_program`, which sessions may share. It is null for BSPL.
    const monitor::MonitorProgram* program;
    const Sources& sources;
    const Options& options;
    Host& host;
    /// Receives the errors and warnings that do not end the run, such as advice on `--map`.
    Diagnostics& diagnostics;
  };

  /// Throws Failure if the options do not suit the spec.
  explicit Session(const Context& context);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Judges the feed's records until they end or the host cancels, and then writes the summary.
  /// Call it once. Throws Failure for an error after which no summary would be right.
  Outcome run(Feed& feed);
  /// Writes the summary of a run that cannot go on, unless it is written already. This reads only
  /// the totals, so it is safe while the loop is in the middle of an event.
  void summarize_early();

  /// After `run`: writes the attributes that backends/html/pages/report.html shows.
  void write_page_data(llvm::json::OStream& json);
  /// After `run`: the sequence chart of one conversation, if the log has the one that is wanted.
  std::optional<Chart> chart() const { return report_data_->chart(title()); }
  /// After `run`: the automaton with the log's counts. There is none for BSPL, with `--each`, or if
  /// it is too large to read.
  std::optional<Diagram> diagram() const { return report_data_->diagram(); }

  // The remaining public functions are for feeds.

  monitor::RecordLoop& loop() { return loop_; }
  /// Adds a report that gives each finding, in JSON, to `on_finding`. With `needs_verdicts`, it
  /// gives the verdict on every record too.
  void add_report(bool needs_verdicts, std::function<void(const monitor::FindingLine&)> on_finding);

  const std::string& title() const { return context_.spec.name(); }
  const Options& options() const { return context_.options; }
  Host& host() const { return context_.host; }
  monitor::Mapping& mapping() { return mapping_; }
  Metrics& metrics() { return metrics_; }
  /// The digests of the spec and of the options that bear on verdicts. A checkpoint must match
  /// them.
  monitor::Signature signature() const;

  /// Restores the loop from a checkpoint, of which the feed has read its own part.
  void resume(monitor::Decoder& in);
  /// Flushes the findings, updates the metrics if they are due, and throws Cancelled if the host
  /// wants to stop. A feed calls this before each wait.
  void poll();

 private:
  /// The options for a report. With checkpoints, they give each finding an id.
  monitor::ReportOptions report_options() const;
  void add_report_data();
  void advise();
  Outcome outcome(bool is_cut_short);

  Context context_;
  monitor::Mapping mapping_;
  monitor::RecordLoop loop_;
  /// The first printer writes to the host's output, and the others are those of `add_report`.
  std::vector<std::unique_ptr<monitor::Printer>> printers_;
  std::optional<monitor::ReportData> report_data_;
  Metrics metrics_;
  bool was_cancelled_ = false;
  bool has_summary_ = false;
};

}  // namespace gtc::service

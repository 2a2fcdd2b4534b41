// One run of the monitoring service: judge the records of a feed, report, and give an outcome.
//
//   check_options(options, notation, diagnostics);
//   check_files(options);
//   const std::unique_ptr<Session> session = open_session({...}, ...);
//   const Outcome outcome = session->run(*log_feed(*session));
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "monitor/loop/log_judge.h"
#include "monitor/service/feed.h"
#include "monitor/service/host.h"
#include "monitor/service/metrics.h"
#include "monitor/service/options.h"

namespace gtc::service {

class Session {
 public:
  /// What a session needs whatever the notation. The referents must outlive the session.
  struct Context {
    /// The protocol's name.
    std::string title;
    const Options& options;
    Host& host;
    /// Receives the errors and warnings that do not end the run, such as advice on `--map`.
    Diagnostics& diagnostics;
  };

  explicit Session(Context context);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  /// Judges the feed's records until they end or the host cancels, and then writes the summary.
  /// Call it once. Throws Failure for an error after which no summary would be right.
  Outcome run(Feed& feed);
  /// Writes the summary of a run that cannot go on, unless it is written already. This reads only
  /// the totals, so it is safe while the judge is in the middle of an event.
  void summarize_early();

  /// After `run`: writes the attributes that backends/html/pages/report.html shows.
  void write_page_data(llvm::json::OStream& json);
  /// After `run`: the sequence chart of one conversation, if the log has the one that is wanted.
  std::optional<Chart> chart() const { return report_data_.chart(title()); }

  // The remaining public functions are for feeds.

  virtual monitor::LogJudge& judge() = 0;
  /// Adds a report that gives each finding, in JSON, to `options.on_finding`.
  virtual void add_report(const monitor::ReportOptions& options) = 0;

  const std::string& title() const { return context_.title; }
  const Options& options() const { return context_.options; }
  Host& host() const { return context_.host; }
  monitor::Mapping& mapping() { return mapping_; }
  Metrics& metrics() { return metrics_; }
  /// The options for a report. With checkpoints, they give each finding an id.
  monitor::ReportOptions report_options(monitor::LogJudge& judge) const;
  /// The digests of the spec and of the options that bear on verdicts. A checkpoint must match
  /// them.
  monitor::Signature signature(monitor::LogJudge& judge) const;

  /// Restores the judge from a checkpoint, of which the feed has read its own part.
  void resume(monitor::Decoder& in);
  /// Flushes the findings, updates the metrics if they are due, and throws Cancelled if the host
  /// wants to stop. A feed calls this before each wait.
  void poll();

 protected:
  /// Null unless a page or a chart is wanted.
  monitor::ReportData* report_data() {
    return options().needs_report_data() ? &report_data_ : nullptr;
  }

 private:
  virtual void report_coverage() = 0;
  virtual void report_summary(bool was_cancelled) = 0;
  /// What reports call a conversation.
  virtual const char* noun() const { return "conversation"; }
  /// An error if the totals suggest that the options do not suit the log.
  virtual std::optional<Diagnostic> advice() { return std::nullopt; }
  virtual bool has_timer_conditions() const { return false; }

  void advise();
  Outcome outcome(bool is_cut_short);

  Context context_;
  monitor::Mapping mapping_;
  monitor::ReportData report_data_;
  Metrics metrics_;
  bool was_cancelled_ = false;
  bool has_summary_ = false;
};

/// Both throw Failure if the options do not suit the protocol.
std::unique_ptr<Session> open_session(Session::Context context, monitor::LazyDfa& dfa,
                                      const Sources& sources);
std::unique_ptr<Session> open_session(Session::Context context, const bspl::Protocol& protocol);

}  // namespace gtc::service

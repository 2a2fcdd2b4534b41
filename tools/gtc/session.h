// One run of `gtc monitor`, whatever the kind of spec: read the logs, sum up, and give the answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/log/read.h"
#include "tools/gtc/job.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {

class Session {
 public:
  Session(Job& job, const SharedOptions& shared, const MonitorOptions& options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  Outcome run(const std::vector<std::string>& logs);

 protected:
  bool is_json() const { return is_json_; }
  const MonitorOptions& options() const { return options_; }
  monitor::Mapping& mapping() { return mapping_; }
  /// Null unless the call asks for a page or a chart.
  monitor::Dossier* dossier() { return options_.needs_dossier() ? &dossier_ : nullptr; }
  llvm::raw_ostream& out() { return out_; }

 private:
  /// Where the records of this file go.
  virtual monitor::RecordSink& open(const std::string& file) = 0;
  /// Comes before each read.
  virtual void tick() {}
  /// Ends the report.
  virtual void finish(bool was_interrupted) = 0;
  virtual const monitor::Totals& totals() const = 0;
  /// What the call should have said about this log, beyond where its labels are.
  virtual std::optional<Diagnostic> advice() { return std::nullopt; }

  void read(const std::string& path);
  void pulse(const monitor::Input& input);
  void advise();
  void write_page(const std::vector<std::string>& logs, bool was_interrupted);
  void write_logged_chart();
  Outcome outcome(bool is_cut_short) const;

  Job& job_;
  const MonitorOptions& options_;
  bool is_json_;
  monitor::Mapping mapping_;
  monitor::Dossier dossier_;
  Progress progress_;
  StandardOutput out_{progress_};
  bool is_file_ = false;
  bool has_failed_to_write_ = false;
};

}  // namespace gtc::tool

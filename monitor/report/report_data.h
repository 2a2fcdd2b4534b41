// What `--report` and `--chart` show of a log: a bounded record of its findings, with the events
// that led to each violation.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/pictures/chart.h"
#include "monitor/loop/finding.h"

namespace gtc::monitor {

/// The printer that keeps findings for a page or a chart. The loop must report every record, and
/// have LoopOptions::draws_events.
class ReportData final : public Printer {
 public:
  /// `chosen` is the key of the conversation to chart, if the call names one.
  ReportData(bool has_chart, std::optional<std::string> chosen)
      : capacity_(has_chart ? max_chart_events : max_reported_events), chosen_(std::move(chosen)) {}

  void print(const Finding& finding) override;
  void forget(std::string_view conversation) override { by_key_.erase(conversation); }

  /// The chart of the chosen conversation, or else of the first that has a violation, or else of
  /// the first. `protocol` goes into its title.
  std::optional<Chart> chart(const std::string& protocol) const;

  /// Writes those attributes of the report page's data that are about single findings.
  void write_findings(llvm::json::OStream& json) const;

 private:
  /// The latest events of one conversation. Most conversations never have a violation, so until
  /// then the events are packed into one string.
  struct RecentEvents {
    std::string key;
    std::string packed = {};
    std::size_t packed_count = 0;
    /// From the first violation on, this has the events instead.
    std::unique_ptr<Chart> chart = {};
    /// The number of events that `packed` has dropped.
    std::size_t earlier = 0;
    /// The index in `chart` of the first violation.
    std::size_t first_violation = 0;
  };

  void add_event(const Finding& finding);
  void pack(RecentEvents& recent, const Chart::Event& event) const;
  static Chart unpacked(const RecentEvents& recent);
  std::shared_ptr<RecentEvents> open(std::string_view key);

  /// The number of events to keep of each conversation.
  std::size_t capacity_;
  std::optional<std::string> chosen_;
  llvm::StringMap<std::shared_ptr<RecentEvents>> by_key_;
  /// The conversation to chart. Of those with the chosen key, it is the first with a violation, or
  /// else the last. If no key is chosen, it is the first of the log.
  std::shared_ptr<RecentEvents> featured_;
  std::vector<std::shared_ptr<RecentEvents>> violating_;
  llvm::json::Array incomplete_;
  llvm::json::Array malformed_;
  llvm::json::Array disordered_;
};

}  // namespace gtc::monitor

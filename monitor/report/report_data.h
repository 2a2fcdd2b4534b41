// What `--report` and `--chart` show of a log: its violations by kind, with the events that led to
// a few of each.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/UniqueVector.h>
#include <llvm/Support/JSON.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/pictures/chart.h"
#include "monitor/report/recent_events.h"
#include "monitor/report/transition_counts.h"

namespace gtc::monitor {

/// The printer that keeps findings for a page or a chart. The loop must have
/// LoopOptions::draws_events.
class ReportData final : public Printer {
 public:
  struct Options {
    bool has_page;
    bool has_chart;
    /// The key of the conversation to chart, if the call names one.
    std::optional<std::string> chosen;
    /// The names of all the log's files.
    std::vector<std::string> files;
  };

  /// `counts` is null if the page has no picture of the automaton.
  ReportData(RecordLoop& loop, Options options, std::unique_ptr<TransitionCounts> counts);

  void print(const Finding& finding) override;
  void note_accepted(const AcceptedRecord& event) override;
  void note_repair(std::string_view conversation, const std::string& repair) override;
  void forget(std::string_view conversation) override { by_key_.erase(conversation); }

  /// The chart of the chosen conversation, or else of the first that has a violation, or else of
  /// the first. `protocol` goes into its title.
  std::optional<Chart> chart(const std::string& protocol) const;
  std::optional<Diagram> diagram() const;

  /// Writes those attributes of the report page's data that are about files and findings.
  void write_findings(llvm::json::OStream& json) const;

 private:
  /// A conversation that is, or may yet be, shown.
  struct Shown {
    RecentEvents recent = {};
    /// From the first violation on, this has the events instead.
    std::unique_ptr<Chart> chart = {};
    /// The index in `chart` of the first violation, and the conversation's index in `violating_`.
    std::size_t first_violation = 0;
    std::size_t row = 0;
  };

  struct Followed {
    /// Null once it is clear that the conversation will not be shown.
    std::shared_ptr<Shown> shown;
    TransitionCounts::Position position = {};
    /// Its index in `violating_`, if it has had a violation.
    std::optional<std::size_t> row = {};
  };

  /// A row in the page's list of all violating conversations.
  struct Violating {
    std::string key;
    Place place;
    std::size_t kind;
    /// Its number in `repairs_`, or 0.
    unsigned repair = 0;
  };

  Followed& follow(std::string_view key, std::string_view identity = {});
  void add_first_violation(Followed& followed, const Finding& finding, std::size_t kind);
  void add_event(const Finding& finding);
  void add_to_chart(Chart& chart, llvm::function_ref<Chart::Event()> make, Place place) const;
  std::string place_text(Place place) const;
  Chart::Event clipped(Chart::Event event, Place place) const;
  Chart chart_of(const Shown& shown) const;
  void write_conversation(llvm::json::OStream& json, const Shown& shown,
                          std::string_view key) const;
  void write_kinds(llvm::json::OStream& json) const;

  RecordLoop& loop_;
  Options options_;
  RecentEvents::Context context_;
  std::unique_ptr<TransitionCounts> counts_;
  /// For each file, the end of its path that tells it from the others. A page may be passed on, and
  /// so names no more folders than that.
  llvm::StringMap<std::string> short_names_;

  llvm::StringMap<Followed> by_key_;
  /// The conversation to chart. Of those with the chosen key, it is the first with a violation, or
  /// else the last. If no key is chosen, it is the first with a violation, or else the first.
  std::shared_ptr<Shown> featured_;
  std::string featured_key_;
  /// The conversations that are shown for each kind of violation, by its number.
  std::vector<std::vector<std::shared_ptr<Shown>>> examples_;
  std::vector<Violating> violating_;
  llvm::UniqueVector<std::string> repairs_;
  llvm::json::Array incomplete_;
  llvm::json::Array malformed_;
  llvm::json::Array disordered_;
};

}  // namespace gtc::monitor

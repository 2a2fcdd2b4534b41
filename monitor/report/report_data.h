// What `--report` and `--chart` show of a log: a bounded record of its findings, with the events
// that led to each violation.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/pictures/chart.h"
#include "monitor/loop/findings.h"

namespace gtc::monitor {

class ReportData {
 public:
  /// `chosen` is the key of the conversation to chart, if the call names one.
  ReportData(bool has_chart, std::optional<std::string> chosen)
      : capacity_(has_chart ? max_chart_events : max_reported_events), chosen_(std::move(chosen)) {}

  /// What a call may leave undone, if nothing will show it.
  using Describe = llvm::function_ref<Chart::Event()>;

  void add(std::string_view key, Place place, bool is_violation, Describe describe);
  /// The key's next event starts another conversation.
  void close(std::string_view key) { trails_.erase(key); }
  void add_incomplete(std::string_view key, Place place,
                      llvm::function_ref<std::vector<std::string>()> expected);
  void add_malformed(Place place, const std::string& message);
  void add_disorder(const Disorder& disorder);

  /// Of the chosen conversation, or else the first that has a violation, or else the first.
  std::optional<Chart> chart(const std::string& protocol) const;

  /// Those attributes of the report page's data that are about single findings.
  void write_findings(llvm::json::OStream& json) const;

 private:
  /// Most conversations never have a violation, so their events are kept as one text.
  struct Trail {
    std::string key;
    std::string packed = {};
    std::size_t packed_count = 0;
    /// It has the events from the first violation on, and those before once that has come.
    std::unique_ptr<Chart> chart = {};
    std::size_t earlier = 0;
    std::size_t first_violation = 0;
  };

  void pack(Trail& trail, const Chart::Event& event) const;
  static Chart unpacked(const Trail& trail);
  std::shared_ptr<Trail> open(std::string_view key);

  /// The events to keep of each conversation.
  std::size_t capacity_;
  std::optional<std::string> chosen_;
  llvm::StringMap<std::shared_ptr<Trail>> trails_;
  /// The chosen key's first with a violation or else its last, or with no such key, the first.
  std::shared_ptr<Trail> featured_;
  std::vector<std::shared_ptr<Trail>> violating_;
  llvm::json::Array incomplete_;
  llvm::json::Array malformed_;
  llvm::json::Array disordered_;
};

}  // namespace gtc::monitor

// Writes events as JSON Lines that `gtc monitor` reads back, and draws a chart of such a log.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>

#include "compiler/model/examples.h"
#include "compiler/pictures/chart.h"

namespace gtc::monitor {

/// Throws Failure if a field or an input has a name that a log reserves, such as `label`. With
/// `is_needed`, only the fields of those messages are checked.
void check_loggable(const Protocol& protocol,
                    llvm::function_ref<bool(MessageId)> is_needed = nullptr);

/// Writes one conversation. Its first record has the inputs.
class LogWriter {
 public:
  /// `start` has a value for each variable. An empty `key` is left out.
  LogWriter(const Protocol& protocol, const Literals& start, std::string key,
            llvm::raw_ostream& out)
      : protocol_(protocol), start_(start), key_(std::move(key)), out_(out) {}

  /// `fault` marks an event that is meant to be refused.
  void write(const Example& event, std::optional<Duration> time,
             gt::Reason fault = gt::Reason::accepted) {
    write_record(&event, time, fault);
  }
  /// Ends the conversation. If it had no event, its inputs get a record of their own.
  void finish();

 private:
  void write_record(const Example* event, std::optional<Duration> time, gt::Reason fault);

  const Protocol& protocol_;
  const Literals& start_;
  std::string key_;
  llvm::raw_ostream& out_;
  bool is_first_ = true;
};

/// `json_lines` must be the output of a LogWriter. Only the last `max_chart_events` are drawn.
Chart chart_of_log(std::string title, std::string_view json_lines);

}  // namespace gtc::monitor

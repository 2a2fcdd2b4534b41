// The part of a stream that one monitor judges: `--subject` and `--partition`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/broker/stream.h"
#include "monitor/broker/subjects.h"

namespace gtc::broker {

class Selection {
 public:
  /// `subject` is empty for all that the stream has. Throws Failure if they do not suit the stream.
  Selection(const Stream& stream, const Stream::Facts& facts, const std::string& subject,
            std::optional<Partition> partition);

  /// Empty if it is the whole stream.
  const std::string& filter() const { return filter_; }
  /// Whether the monitor would read a message that is published to this.
  bool has(std::string_view subject) const;

  /// Of its subjects, as for Pattern. Where the stream has several, these are of the first.
  std::string head() const { return pattern_.head(); }
  std::string tail() const { return pattern_.tail(number_); }
  bool is_partitioned() const { return !number_.empty(); }
  /// What the user should know of events that may go unjudged, and unreported.
  const std::vector<std::string>& doubts() const { return doubts_; }

 private:
  void check_latest(const Stream& stream, const Stream::Facts& facts, Partition partition);

  std::vector<std::string> stored_;
  /// Of the partition, or empty.
  std::string number_;
  Pattern pattern_;
  std::string filter_;
  std::vector<std::string> doubts_;
};

}  // namespace gtc::broker

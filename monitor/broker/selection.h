// The part of a stream that one monitor judges: `--subject` and `--partition`. Both are about the
// subjects as the stream stores them.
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
            std::optional<service::StreamPartition> partition);

  /// Empty if it is the whole stream.
  const std::string& filter() const { return filter_; }
  /// Whether the filter, if there is one, leaves out none of the subjects that the stream's
  /// settings had at the start.
  bool covers_stream() const;
  /// Whether the monitor reads a message that is stored under this subject.
  bool has_stored(std::string_view subject) const;
  /// Whether it may come to read one that is published to this subject. This may ask the server.
  bool has_published(std::string_view subject) const;

  /// The subjects that the filter was made from, or without a filter the first that clients publish
  /// to. They are split as by Pattern.
  std::string head() const { return pattern_.head(); }
  std::string tail() const { return pattern_.tail(number_); }
  bool is_partitioned() const { return !number_.empty(); }
  /// What the user should know of events that may go unjudged, and unreported.
  const std::vector<std::string>& doubts() const { return doubts_; }

  /// Throws Failure if the stream's settings have changed so that the filter may now miss events.
  void check_unchanged(const Stream::Facts& facts) const;

 private:
  std::string default_subject() const;
  void check_filter() const;
  void check_partition_count(service::StreamPartition partition) const;
  void check_latest(const Stream::Facts& facts, service::StreamPartition partition);
  void note_unseen_removals(const Stream::Facts& facts);

  const Stream& stream_;
  Intake intake_;
  /// Whether the call has `--subject`.
  bool is_named_;
  /// Of the partition, or empty.
  std::string number_;
  /// Empty unless there is a filter.
  std::vector<SubjectSet> stored_;
  Pattern pattern_;
  std::string filter_;
  std::vector<std::string> doubts_;
};

}  // namespace gtc::broker

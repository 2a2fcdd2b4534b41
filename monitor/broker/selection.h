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
  /// An empty `subject` selects all that the stream has. Throws Failure if the subject or the
  /// partition does not suit the stream.
  Selection(const Stream& stream, const StreamInfo& info, const std::string& subject,
            std::optional<service::StreamPartition> partition);

  /// The subject filter for the consumer, or empty for the whole stream.
  const std::string& filter() const { return filter_; }
  /// Whether the filter, if there is one, leaves out none of the subjects that the stream's
  /// settings had at the start.
  bool covers_stream() const;
  /// Whether the monitor reads a message that is stored under this subject.
  bool has_stored(std::string_view subject) const;
  /// Whether the monitor may read a message that a client publishes to this subject. This may ask
  /// the server.
  bool has_published(std::string_view subject) const;

  /// `head` is the part of the selected subjects before the first wildcard or the partition's
  /// number, and `tail` is the rest. Each may be empty. Without a filter, they are the parts of the
  /// stream's first subject.
  const std::string& head() const { return head_; }
  const std::string& tail() const { return tail_; }
  bool is_partitioned() const { return !number_.empty(); }
  /// Warnings about ways in which events may go unjudged without a finding.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Throws Failure if the stream's settings have changed so that the filter may now miss events.
  void check_unchanged(const StreamInfo& info) const;

 private:
  std::string default_subject() const;
  void check_filter() const;
  void check_partition_count(service::StreamPartition partition) const;
  void check_latest(const StreamInfo& info, service::StreamPartition partition);
  void note_unseen_removals(const StreamInfo& info);

  const Stream& stream_;
  StreamInputs inputs_;
  /// Whether `--subject` was given.
  bool is_named_;
  /// The partition's number, or empty.
  std::string number_;
  /// The subjects that the stream stores. They are looked up only if there is a filter.
  std::vector<SubjectSet> stored_;
  SubjectSet pattern_;
  std::string filter_;
  std::string head_;
  std::string tail_;
  std::vector<std::string> warnings_;
};

}  // namespace gtc::broker

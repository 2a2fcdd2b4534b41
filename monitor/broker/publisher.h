// `--findings`: publishes each finding as a message, at least once.
#pragma once

#include <deque>
#include <string>

#include "monitor/broker/selection.h"
#include "monitor/report/printers.h"

namespace gtc::broker {

class Publisher {
 public:
  /// Throws Failure if the monitor would read its own findings.
  Publisher(const Connection& connection, std::string subject, const Selection& selection);

  /// A warning that says how a published finding may be lost. It is empty if a stream stores the
  /// findings on disk before it acknowledges them.
  const std::string& warning() const { return warning_; }

  /// Queues a finding for `deliver`.
  void add(const monitor::FindingLine& finding);
  /// Returns once the server has all the queued findings. After an Outage they are still queued,
  /// and the next call sends them again.
  void deliver();

 private:
  struct QueuedFinding {
    std::string id;
    std::string text;
  };

  void deliver(std::size_t count);

  const Connection& connection_;
  std::string subject_;
  /// Whether a stream stores the subject.
  bool is_durable_ = false;
  std::string warning_;
  std::size_t most_bytes_;
  std::deque<QueuedFinding> outbox_;
};

/// The finding's JSON text, or if that is too long for a message of `most_bytes`, only its kind,
/// place and id.
std::string as_message(const monitor::FindingLine& finding, std::size_t most_bytes);

}  // namespace gtc::broker

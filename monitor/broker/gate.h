// `--gate`: the monitor as a service that agents ask before they act. It stores each request in the
// stream as an event, and answers with the verdict on that event.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "monitor/broker/partition_lease.h"
#include "monitor/broker/refusals.h"
#include "monitor/broker/selection.h"
#include "monitor/broker/stream_consumer.h"
#include "monitor/report/printers.h"

namespace gtc::broker {

// Note [The gate]
//
// A gate that judged first and stored second could crash between the two, or lose a race with an
// event that is published directly. It would then have given an answer that the stream contradicts.
// So the gate stores the request as it is, with a header that says where to reply, and answers when
// it reads that event from the stream. The verdict is then a function of the stream alone, and any
// later owner reaches the same one.

class Gate {
 public:
  /// Throws Failure if the subject or the stream does not suit a gate.
  Gate(const Stream& stream, const StreamInfo& info, const Selection& selection,
       std::string subject, const PartitionLease& lease, Refusals& refusals);

  /// Whether the gate would take a message to this subject for a request.
  bool has(std::string_view subject) const;

  /// Starts to take requests. Recent requests that an earlier owner stored are answered too, when
  /// they are read. May throw Outage.
  void open();

  /// Notes which of these messages are requests that await an answer. Call it before they are
  /// judged.
  void expect(std::span<const Delivery> deliveries);
  /// If the finding is the verdict on such a request, sends it as the answer.
  void answer_if_requested(const monitor::FindingLine& finding);
  /// Answers the requests that the server rejected as duplicates of an event up to `passed`, with
  /// the verdict on that event. May throw Outage.
  void answer_duplicates(Sequence passed);

 private:
  struct PendingRequest {
    /// The number of the event whose verdict is the answer.
    Sequence sequence;
    std::string inbox;
    /// For a duplicate, the digest of the request's data.
    std::string request = {};
  };

  /// Whether the stream takes a message to this subject, and this monitor then reads it.
  bool can_store(std::string_view subject) const;
  void store(const Message& request, const std::string& subject) const;
  void handle_ack(const Message& answer);
  std::string first_verdict(const PendingRequest& pending) const;
  void answer(const std::string& inbox, std::string_view text) const;

  const Stream& stream_;
  const Connection& connection_;
  const Selection& selection_;
  /// The stream's subjects, as clients publish to them.
  std::vector<std::string> stream_subjects_;
  std::string subject_;
  /// The subjects on which requests arrive: `subject_` followed by the variable part of the
  /// stream's subjects, and without partitions also `subject_` alone.
  std::vector<std::string> patterns_;
  const PartitionLease& lease_;
  Refusals& refusals_;
  /// The server acknowledges a stored request on the subject PREFIX.DIGEST.INBOX, made of this
  /// prefix, the digest of the request, and the requester's inbox.
  std::string ack_prefix_ = Connection::new_inbox();
  /// A request that was stored before this time is not answered, since nobody waits any more.
  Duration oldest_answered_{};
  /// The requests that have been read but not judged, in the order of the stream.
  std::deque<PendingRequest> unanswered_;
  /// Guards `duplicates_`, to which a listener's thread adds.
  std::mutex mutex_;
  std::vector<PendingRequest> duplicates_;
  std::deque<Listener> listeners_;
};

}  // namespace gtc::broker

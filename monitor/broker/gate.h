// `--gate`: the monitor as an agent that others ask before they send.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "monitor/broker/follower.h"
#include "monitor/broker/partition_lease.h"
#include "monitor/broker/refusals.h"
#include "monitor/broker/selection.h"
#include "monitor/report/output.h"

namespace gtc::broker {

// Note [The gate]
//
// A gate that judged first and stored second could crash between the two, or lose a race with an
// event that is published directly, and would then have promised what the stream does not bear out.
// So it stores the request as it is, with a header that says who asked, and answers when the event
// comes round in the stream. The verdict is then a function of the stream alone: any later owner
// reaches the same one.

class Gate {
 public:
  /// Throws Failure if the subject or the stream does not suit a gate.
  Gate(const Stream& stream, const Stream::Facts& facts, const Selection& selection,
       std::string subject, const PartitionLease& seat, Refusals& refusals);

  /// Whether it would take a message to this subject for a request.
  bool has(std::string_view subject) const;

  /// Takes requests from now on, and answers the recent ones that an earlier owner stored. May
  /// throw Outage.
  void open();

  /// Comes before these are judged.
  void expect(std::span<const Delivery> deliveries);
  void hear(const monitor::FindingLine& finding);
  /// Answers the requests that repeat an event up to `passed`. May throw Outage.
  void answer_repeats(Sequence passed);

 private:
  struct Asker {
    Sequence sequence;
    std::string inbox;
    /// Of a request that is a repeat: its digest.
    std::string request = {};
  };

  /// Whether the stream takes a message to this subject, and this monitor then reads it.
  bool can_store(std::string_view subject) const;
  void store(const Message& request, const std::string& subject) const;
  void take_receipt(const Message& answer);
  std::string first_verdict(const Asker& asker) const;
  void answer(const std::string& inbox, std::string_view text) const;

  const Stream& stream_;
  const Connection& connection_;
  const Selection& selection_;
  /// Those that clients publish to.
  std::vector<std::string> stream_subjects_;
  std::string subject_;
  /// That of the requests that mirror the stream's subjects, and perhaps the gate's own.
  std::vector<std::string> patterns_;
  const PartitionLease& seat_;
  Refusals& refusals_;
  /// A receipt comes to this, the request's digest, and the asker's inbox.
  std::string receipts_ = Connection::new_inbox();
  Duration oldest_asked_{};
  std::deque<Asker> askers_;
  std::mutex mutex_;
  std::vector<Asker> repeats_;
  std::deque<Listener> listeners_;
};

}  // namespace gtc::broker

// Reads a stream in order, each message once, across restarts of the server, and reports the
// messages that were removed before they could be read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/broker/selection.h"
#include "monitor/checkpoint/coding.h"

namespace gtc::broker {

// Note [Gaps]
//
// A *gap* is a run of messages that were removed unread. The server skips them, and does not say
// so. Without a subject filter, any jump in the sequence numbers is a gap. With a filter, most
// jumps only pass over messages to other subjects. Purges and limits remove messages from the front
// of a stream, so a jump is then a gap only if it starts before the first message that the stream
// still has.
//
// Even then the consumer may have passed those messages before they were removed, and after a purge
// that may hold for all the jumps in a long queue. So in a stream without limits, a jump counts
// only if it is the consumer's first, leads to a message that the stream still has, or follows a
// drop in the number of pending messages. Limits remove messages all the time and leave no such
// signs, so with limits every such jump counts.
//
// A mirror that copies only some subjects keeps its origin's numbers, so it is read as if through a
// filter. The numbers below a stream's `first_seq` never had a message, and are no gap, in its
// mirrors either.
//
// A filter that covers all the stream's subjects counts as none, until it passes over a message
// that is still there. The stream then has had other subjects, or has been given more.

/// The time by this machine's clock, for comparing with when the server stored a message.
Duration time_of_day();

/// How far a stream has been read.
struct Cursor {
  /// Every message up to this number has been delivered, filtered out or reported as lost.
  Sequence passed = 0;
  /// The last message that was delivered, and when it was stored. These tell the stream from a new
  /// stream of the same name.
  Sequence last = 0;
  Duration last_time{};

  void save(monitor::Encoder& out) const;
  static Cursor restored(monitor::Decoder& in);
};

/// Throws Failure if the stream has been replaced since `cursor` was made.
void check_same_stream(const Stream& stream, const Cursor& cursor);

/// A message, or else a gap.
struct Delivery {
  Sequence sequence;
  /// For a gap, the last number that is lost. `sequence` is the first.
  Sequence last = 0;
  /// Null for a gap.
  Message message = {};
  /// When the server stored the message.
  Duration time{};
};

class StreamConsumer {
 public:
  /// Reads the selected messages after `cursor`, up to `end` if that is given.
  StreamConsumer(const Stream& stream, const Selection& selection, Cursor cursor,
                 std::optional<Sequence> end);

  /// Returns the messages and gaps that have arrived, after a short wait if there are none. If it
  /// throws Outage, nothing is lost, and it can be called again.
  std::vector<Delivery> next();

  const Cursor& cursor() const { return cursor_; }
  bool is_done() const { return end_ && cursor_.passed >= *end_; }

  /// Asks the server how many selected messages are unread. If it cannot tell, this counts all the
  /// messages past the cursor.
  std::uint64_t lag() const;
  /// Asks the server whether any message is unread. If none is, returns a time by this machine's
  /// clock up to which every message has been delivered.
  std::optional<Duration> time_if_caught_up() const;
  /// The same kind of time, as `next` last found it in a silent stream. This does not ask the
  /// server.
  std::optional<Duration> caught_up_time() const { return caught_up_time_; }

 private:
  /// A message as the server delivered it, before the search for gaps.
  struct Arrival {
    Delivery delivery;
    /// How many more messages the server had for this subscription.
    std::uint64_t pending;
    /// Its position among the messages of this subscription, from 1.
    std::uint64_t number;
  };

  std::string subjects() const { return selection_.filter().empty() ? ">" : selection_.filter(); }
  /// Whether the sequence numbers may jump although nothing is lost.
  bool expects_jumps() const { return !reads_all_ || info_.skips_numbers; }
  /// Whether a filter covers the stream's subjects, so that a jump needs a look at what it passed.
  bool checks_jumps() const { return reads_all_ && !selection_.filter().empty(); }
  void check_jump(Sequence from, Sequence to);
  Sequence lowest_of_origin() const;
  bool is_event(const Message& message) const;
  void fetch_info();
  void subscribe();
  std::vector<Arrival> receive();
  std::optional<Arrival> receive_one(Milliseconds wait);
  bool needs_info(const std::vector<Arrival>& arrivals) const;
  void refresh_info(const std::vector<Arrival>& arrivals);
  void pass(Arrival arrival, std::vector<Delivery>& deliveries);
  void pass_silence(std::vector<Delivery>& deliveries);
  void pass_up_to(Sequence passed, Sequence last_lost, std::vector<Delivery>& deliveries);

  const Stream& stream_;
  const Selection& selection_;
  Cursor cursor_;
  std::optional<Sequence> end_;
  /// Whether each message of the stream passes the filter, as far as is known.
  bool reads_all_ = selection_.covers_stream();
  /// In a mirror, the numbers below this never had a message.
  Sequence lowest_ = 0;

  Subscription subscription_;
  /// The epoch of the connection when the subscription was made.
  std::uint64_t epoch_ = 0;
  /// `Arrival::number` of the last message that was received, and of the last that was delivered.
  std::uint64_t received_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t pending_ = 0;
  /// The server's description of the stream, and when it was asked for.
  StreamInfo info_{};
  Clock::time_point asked_;
  /// Since when the stream has had a message that does not arrive.
  std::optional<Clock::time_point> stalled_;
  std::optional<Duration> caught_up_time_;
};

}  // namespace gtc::broker

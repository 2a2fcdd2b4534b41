#include "monitor/broker/stream_consumer.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

using std::chrono::nanoseconds;

constexpr std::size_t most_batch_messages = 1024;
constexpr std::size_t most_batch_bytes = 4 * mebibyte;
/// The time between questions to the server about a silent stream.
constexpr Milliseconds poll_period{200};

Duration time_at(std::int64_t count) { return std::chrono::floor<Duration>(nanoseconds(count)); }

Failure replaced(const Stream& stream, std::string_view sign) {
  return {
      Code::checkpoint,
      concat("the stream ", ticked(stream.name()), " has been replaced since it was read: ", sign),
      "restore the old stream, or judge this one from its start with `--fresh`"};
}

void check_length(const Stream& stream, Sequence last, const Cursor& cursor) {
  if (last < cursor.passed)
    throw replaced(stream, concat("it ends at ", last, ", but had reached ", cursor.passed));
}

}  // namespace

Duration time_of_day() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch());
}

void Cursor::save(monitor::Encoder& out) const {
  out.number(passed);
  out.number(last);
  out.time(last_time);
}

Cursor Cursor::restored(monitor::Decoder& in) { return {in.number(), in.number(), in.time()}; }

void check_same_stream(const Stream& stream, const Cursor& cursor) {
  check_length(stream, stream.info().last, cursor);
  const Message last = cursor.last > 0 ? stream.at(cursor.last) : nullptr;
  if (last && time_at(natsMsg_GetTime(last.get())) != cursor.last_time)
    throw replaced(stream, concat("message ", cursor.last, " is another"));
}

StreamConsumer::StreamConsumer(const Stream& stream, const Selection& selection, Cursor cursor,
                               std::optional<Sequence> end)
    : stream_(stream),
      selection_(selection),
      cursor_(cursor),
      end_(end),
      subscription_(stream.connection().new_subscription()) {}

/// The `first_seq` setting of the stream that this one mirrors. It is 0 if this is no mirror, or
/// its origin cannot be inspected.
Sequence StreamConsumer::lowest_of_origin() const {
  constexpr int most_depth = 8;
  std::optional<StreamInfo> info = info_;
  for (int depth = 0; info && info->is_mirror && depth < most_depth; ++depth) {
    const Origin origin = info->inputs.origins.front();
    if (origin.is_external) return 0;
    try {
      info = Stream(stream_.connection(), origin.name).info_if_any();
    } catch (const Outage&) {
      return 0;  // the user may have no right to look at the origin
    }
  }
  return info && info_.is_mirror ? info->lowest : 0;
}

/// nats.c's ordered consumer would do much of this, but it hides when it starts anew, and with that
/// the gaps.
void StreamConsumer::subscribe() {
  const Connection& connection = stream_.connection();
  subscription_.reset();
  epoch_ = connection.epoch();
  check_same_stream(stream_, cursor_);
  fetch_info();
  // This applies only at the start, because raising `first_seq` later removes the messages below
  // it, which is a gap.
  if (cursor_.passed == 0 && info_.lowest > 0)
    cursor_.passed = std::min(info_.lowest - 1, info_.last);
  if (cursor_.passed == 0 && info_.first != 1) lowest_ = lowest_of_origin();
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Stream = stream_.name().c_str();
  jsConsumerConfig& config = options.Config;
  config.DeliverPolicy = js_DeliverByStartSequence;
  config.OptStartSeq = cursor_.passed + 1;
  config.AckPolicy = js_AckNone;
  config.FlowControl = true;
  config.Heartbeat = nanoseconds(Connection::request_timeout).count();
  config.Replicas = 1;
  config.MemoryStorage = true;
  const std::string doing = "follow the stream " + ticked(stream_.name());
  connection.check(js_SubscribeSync(Into(subscription_).get(), connection.jetstream(),
                                    subjects().c_str(), nullptr, &options, nullptr),
                   doing);
  // The queue needs no limits of its own, since flow control bounds it.
  connection.check(natsSubscription_SetPendingLimits(subscription_.get(), -1, -1), doing);
  received_ = delivered_ = 0;
  stalled_.reset();
}

/// Any error or skipped delivery ends the subscription. The next subscription starts at the cursor.
std::optional<StreamConsumer::Arrival> StreamConsumer::receive_one(Milliseconds wait) {
  Message message;
  const natsStatus status =
      natsSubscription_NextMsg(Into(message).get(), subscription_.get(), wait.count());
  if (status == NATS_TIMEOUT) return std::nullopt;
  Owned<jsMsgMetaData, jsMsgMetaData_Destroy> data;
  if (status == NATS_OK) natsMsg_GetMetaData(Into(data).get(), message.get());
  if (!data || data->Sequence.Consumer != ++received_) {
    subscription_.reset();
    return std::nullopt;
  }
  return Arrival{{data->Sequence.Stream, 0, std::move(message), time_at(data->Timestamp)},
                 data->NumPending,
                 received_};
}

std::vector<StreamConsumer::Arrival> StreamConsumer::receive() {
  std::vector<Arrival> arrivals;
  std::size_t bytes = 0;
  for (Milliseconds wait(end_ ? 10 : 50);
       arrivals.size() < most_batch_messages && bytes < most_batch_bytes; wait = {}) {
    std::optional<Arrival> arrival = receive_one(wait);
    if (!arrival) break;
    bytes += data_of(arrival->delivery.message).size();
    arrivals.push_back(std::move(*arrival));
  }
  return arrivals;
}

std::vector<Delivery> StreamConsumer::next() {
  std::vector<Delivery> deliveries;
  if (is_done()) return deliveries;
  if (!subscription_ || epoch_ != stream_.connection().epoch()) subscribe();
  std::vector<Arrival> arrivals = receive();
  if (arrivals.empty()) {
    if (end_ || Clock::now() - asked_ >= poll_period) pass_silence(deliveries);
    return deliveries;
  }
  stalled_.reset();
  if (needs_info(arrivals)) refresh_info(arrivals);
  deliveries.reserve(arrivals.size());
  for (Arrival& arrival : arrivals) pass(std::move(arrival), deliveries);
  return deliveries;
}

/// Whether the stream's state must be fetched to tell if these arrivals follow a gap. That delays a
/// gate's answer by a round trip, so it is avoided while the monitor keeps up with a stream that
/// cannot overflow.
bool StreamConsumer::needs_info(const std::vector<Arrival>& arrivals) const {
  const bool has_jump = arrivals.back().delivery.sequence > cursor_.passed + arrivals.size();
  if (has_jump && checks_jumps()) return true;
  const bool is_behind =
      arrivals.front().number == 1 || pending_ > 0 ||
      llvm::any_of(arrivals, [](const Arrival& each) { return each.pending > 0; });
  return expects_jumps() && has_jump &&
         (is_behind || info_.limits_size || Clock::now() - asked_ >= poll_period);
}

void StreamConsumer::fetch_info() {
  info_ = stream_.info();
  asked_ = Clock::now();
  selection_.check_unchanged(info_);
}

/// No message arrived between these two numbers. If the stream has one there, the filter does not
/// cover the stream after all. See Note [Gaps].
void StreamConsumer::check_jump(Sequence from, Sequence to) {
  const Sequence next = std::max(from + 1, info_.first);
  if (!checks_jumps() || next >= to) return;
  if (const Message passed = stream_.at(next))
    reads_all_ = selection_.has_stored(natsMsg_GetSubject(passed.get()));
}

void StreamConsumer::refresh_info(const std::vector<Arrival>& arrivals) {
  // If a call below throws, the subscription is dropped, so that the arrivals are delivered again.
  Subscription subscription = std::move(subscription_);
  fetch_info();
  for (Sequence last = cursor_.passed; const Arrival& each : arrivals)
    check_jump(std::exchange(last, each.delivery.sequence), each.delivery.sequence);
  subscription_ = std::move(subscription);
}

/// Two kinds of message are there for the server's sake. A delete marker is empty, and says that
/// its subject's messages are gone. A schedule holds a message that the server will publish later.
bool StreamConsumer::is_event(const Message& message) const {
  if (info_.allows_schedules && !header_of(message, "Nats-Schedule").empty()) return false;
  return !data_of(message).empty() || (header_of(message, "Nats-Marker-Reason").empty() &&
                                       header_of(message, "KV-Operation").empty());
}

/// Moves the cursor to an arrival, and delivers it after any gap before it. See Note [Gaps].
void StreamConsumer::pass(Arrival arrival, std::vector<Delivery>& deliveries) {
  const Sequence sequence = arrival.delivery.sequence;
  const bool has_lost_pending = std::exchange(pending_, arrival.pending) > arrival.pending + 1;
  if (sequence <= cursor_.passed) return;
  Sequence past_lost = sequence;
  if (expects_jumps()) {
    const bool may_be_gap = info_.limits_size || info_.limits_age || arrival.number == 1 ||
                            sequence >= info_.first || has_lost_pending;
    past_lost = may_be_gap ? std::min(sequence, info_.first) : 0;
  }
  assert(past_lost <= sequence && "a gap ends before the message that reveals it");
  pass_up_to(sequence - 1, std::max<Sequence>(past_lost, 1) - 1, deliveries);
  if (is_done()) return;
  delivered_ = arrival.number;
  cursor_ = {sequence, sequence, arrival.delivery.time};
  if (is_event(arrival.delivery.message)) deliveries.push_back(std::move(arrival.delivery));
}

/// Moves the cursor to `passed`, and delivers the numbers up to `last_lost` as a gap.
void StreamConsumer::pass_up_to(Sequence passed, Sequence last_lost,
                                std::vector<Delivery>& deliveries) {
  passed = std::min(passed, end_.value_or(passed));
  last_lost = std::min(last_lost, passed);
  const Sequence first_lost = std::max(cursor_.passed + 1, lowest_);
  if (last_lost >= first_lost) deliveries.push_back({first_lost, last_lost});
  cursor_.passed = passed;
}

/// Finds out why nothing arrives: the consumer may have caught up, its subscription may be dead, or
/// its messages may have been removed.
void StreamConsumer::pass_silence(std::vector<Delivery>& deliveries) {
  const Duration now = time_of_day();
  fetch_info();
  check_length(stream_, info_.last, cursor_);
  if (info_.last > cursor_.passed && stream_.has_after(cursor_.passed, subjects())) {
    stalled_ = stalled_.value_or(asked_);
    if (asked_ - *stalled_ > Connection::request_timeout) subscription_.reset();
    return;
  }
  // A message that the server sent before removing it is in the queue by now, and is not lost.
  std::uint64_t queued = 0;
  natsSubscription_QueuedMsgs(subscription_.get(), &queued);
  if (queued > 0) return;
  check_jump(cursor_.passed, info_.last + 1);
  pass_up_to(info_.last, expects_jumps() ? std::max<Sequence>(info_.first, 1) - 1 : info_.last,
             deliveries);
  pending_ = 0;
  if (info_.delay) caught_up_time_ = now - *info_.delay;
}

std::uint64_t StreamConsumer::lag() const {
  const Sequence last = stream_.info().last;
  const std::uint64_t all = last - std::min(last, cursor_.passed);
  Owned<jsConsumerInfo, jsConsumerInfo_Destroy> state;
  if (all > 0 && subscription_)
    natsSubscription_GetConsumerInfo(Into(state).get(), subscription_.get(), nullptr, nullptr);
  return state ? std::min(all, state->NumPending + state->Delivered.Consumer - delivered_) : all;
}

std::optional<Duration> StreamConsumer::time_if_caught_up() const {
  const Duration now = time_of_day();
  const std::optional<Duration> delay = stream_.info().delay;
  if (!delay || stream_.has_after(cursor_.passed, subjects())) return std::nullopt;
  return now - *delay;
}

}  // namespace gtc::broker

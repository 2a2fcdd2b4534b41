#include "monitor/broker/publisher.h"

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::broker {

Publisher::Publisher(const Connection& connection, std::string subject, const Selection& selection)
    : connection_(connection), subject_(std::move(subject)), most_bytes_(connection.max_payload()) {
  for (const std::string& name : streams_with(connection, subject_)) {
    is_durable_ = true;
    const StreamInfo info = Stream(connection, name).info();
    most_bytes_ = std::min(most_bytes_, info.largest_message.value_or(most_bytes_));
    if (!info.is_on_disk || info.acknowledges_early)
      warning_ = concat("the stream ", ticked(name),
                        info.is_on_disk ? " has `persist_mode: async`" : " is kept in memory",
                        ", so it can lose findings when the server is killed");
  }
  if (!is_durable_)
    warning_ = concat("no stream stores ", ticked(subject_),
                      ", so only those who are subscribed at the time get a finding");
  if (selection.has_published(subject_))
    throw Failure(Code::usage,
                  concat("the findings on ", ticked(subject_), " would come back as events"),
                  "choose a subject that the monitor does not read");
}

void Publisher::add(const monitor::FindingLine& finding) {
  outbox_.push_back({std::string(finding.id), as_message(finding, most_bytes_)});
}

void Publisher::deliver() {
  constexpr std::size_t most_in_flight = 1024;
  while (!outbox_.empty()) {
    const std::size_t count = std::min(outbox_.size(), most_in_flight);
    deliver(count);
    outbox_.erase(outbox_.begin(), outbox_.begin() + static_cast<std::ptrdiff_t>(count));
  }
}

/// Sends the first `count` findings. Each attempt has an inbox of its own, so that a late
/// acknowledgement does not count for a later attempt.
void Publisher::deliver(std::size_t count) {
  const std::string doing = "publish findings to " + ticked(subject_);
  const std::string inbox = is_durable_ ? Connection::new_inbox() : "";
  Subscription acks = connection_.new_subscription();
  if (is_durable_)
    connection_.check(
        natsConnection_SubscribeSync(Into(acks).get(), connection_.core(), inbox.c_str()), doing);
  for (std::size_t i = 0; i < count; ++i)
    connection_.publish(subject_, outbox_[i].text, inbox, {{message_id_header, outbox_[i].id}});
  const std::int64_t request_timeout = Connection::request_timeout.count();
  connection_.check(natsConnection_FlushTimeout(connection_.core(), request_timeout), doing);
  for (std::size_t left = is_durable_ ? count : 0; left > 0;) {
    Message answer;
    const natsStatus status =
        natsSubscription_NextMsg(Into(answer).get(), acks.get(), request_timeout);
    if (status == NATS_NO_RESPONDERS)
      throw Outage(Code::broker, concat("cannot ", doing, ": no stream takes them any more"));
    connection_.check(status, doing);
    const std::optional<PublishAck> ack = read_ack(answer);
    if (!ack) continue;
    if (!ack->error.empty()) throw Outage(Code::broker, concat("cannot ", doing, ": ", ack->error));
    --left;
  }
}

std::string as_message(const monitor::FindingLine& finding, std::size_t most_bytes) {
  constexpr std::size_t room_for_headers = 64;
  if (finding.text.size() + finding.id.size() + room_for_headers <= most_bytes)
    return std::string(finding.text);
  return concat(llvm::json::Value(llvm::json::Object{{"kind", llvm::StringRef(finding.kind)},
                                                     {"file", llvm::StringRef(finding.place.file)},
                                                     {"line", finding.place.line},
                                                     {"id", llvm::StringRef(finding.id)},
                                                     {"shortened", true}}));
}

}  // namespace gtc::broker

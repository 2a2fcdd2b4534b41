#include "monitor/broker/gate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cassert>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/broker/publisher.h"

namespace gtc::broker {
namespace {

constexpr const char* reply_header = "Gtc-Asker";
/// This header holds the key of the gate's lease. Other monitors on the stream ignore the request,
/// since they would answer by other rules.
constexpr const char* gate_header = "Gtc-Gate";
/// The limit on a message's subject and reply subject together. By default, a server disconnects a
/// client that sends a line of more than 4,096 bytes.
constexpr std::size_t most_subject_bytes = 4000;

std::string error_answer(std::string_view message) {
  return concat(R"({"kind":"error","message":)", llvm::json::Value(valid_utf8(message)), "}");
}

std::string not_stored(std::string_view reason) {
  return error_answer(concat("the event was not stored: ", reason));
}

std::string digest_of_data(const Message& message) {
  return monitor::to_hex(monitor::digest(data_of(message)));
}

/// A subject that matches the pattern.
std::string without_wildcards(llvm::StringRef pattern) {
  std::string subject;
  for (const llvm::StringRef token : llvm::split(pattern, '.'))
    subject = join_subjects(subject, is_wildcard(token) ? "gate" : token);
  return subject;
}

void check_durable(const Stream& stream, const StreamInfo& info) {
  const auto refuse = [&](const char* fault, const char* help) {
    throw Failure(Code::usage,
                  concat("a gate promises that events are durable, but the stream ",
                         ticked(stream.name()), fault),
                  help);
  };
  if (!info.is_on_disk) refuse(" is kept in memory", "use a stream with file storage");
  if (info.acknowledges_early)
    refuse(" has `persist_mode: async`, and acknowledges them before they are written",
           "use a stream with the default `persist_mode`");
  if (info.limits_each_subject)
    refuse(" limits the messages of each subject", "limit the stream as a whole instead");
}

}  // namespace

Gate::Gate(const Stream& stream, const StreamInfo& info, const Selection& selection,
           std::string subject, const PartitionLease& lease, Refusals& refusals)
    : stream_(stream),
      connection_(stream.connection()),
      selection_(selection),
      stream_subjects_(info.inputs.subjects),
      subject_(std::move(subject)),
      patterns_{join_subjects(subject_, selection.tail())},
      lease_(lease),
      refusals_(refusals) {
  if (!selection.is_partitioned() && patterns_.front() != subject_) patterns_.push_back(subject_);
  check_durable(stream, info);
  // Each partition's gate would receive every request, and only the server knows which partition it
  // belongs to.
  if (info.inputs.transform && !selection.filter().empty())
    throw Failure(
        Code::usage,
        concat("the stream ", ticked(stream.name()),
               " has a `subject_transform`, so a gate cannot tell which requests are for ",
               ticked(selection.filter())),
        "map the subjects in the server's configuration instead, or gate the whole stream");
  if (!can_store(join_subjects(selection.head(), selection.tail())))
    throw Failure(Code::usage,
                  concat("a gate stores its requests, but the stream ", ticked(stream.name()),
                         " only copies these subjects from another"),
                  "put the gate on the stream that they are published to");
  for (const std::string& pattern : patterns_) {
    const std::vector<std::string> storing = streams_with(connection_, pattern);
    if (!storing.empty())
      throw Failure(Code::usage,
                    concat("the stream ", ticked(storing.front()), " stores the gate's subject ",
                           ticked(pattern), ", and would answer in its place"),
                    "give `--gate` a subject that no stream has");
  }
}

bool Gate::has(std::string_view subject) const {
  return llvm::any_of(patterns_, [&](const std::string& each) { return overlap(each, subject); });
}

bool Gate::can_store(std::string_view subject) const {
  const auto takes_it = [&](const std::string& each) { return overlap(each, subject); };
  return llvm::any_of(stream_subjects_, takes_it) && selection_.has_stored(subject);
}

void Gate::open() {
  constexpr std::chrono::minutes longest_wait{1};
  oldest_answered_ = time_of_day() - longest_wait;
  listeners_.clear();
  listeners_.emplace_back(connection_, ack_prefix_ + ".>",
                          [this](const Message& answer) { handle_ack(answer); });
  for (const std::string& pattern : patterns_) {
    listeners_.emplace_back(connection_, pattern, [this](const Message& request) {
      const llvm::StringRef requested = natsMsg_GetSubject(request.get());
      const llvm::StringRef tail = requested.substr(subject_.size() + 1);
      store(request,
            join_subjects(selection_.head(),
                          tail.empty() ? without_wildcards(selection_.tail()) : tail.str()));
    });
  }
}

void Gate::store(const Message& request, const std::string& subject) const {
  // A new owner may have had the request too, and it must be stored once.
  if (!lease_.is_surely_held()) return;
  const std::string inbox(reply_subject_of(request));
  const std::string ack =
      inbox.empty() ? "" : concat(ack_prefix_, ".", digest_of_data(request), ".", inbox);
  if (subject.size() + ack.size() > most_subject_bytes) {
    answer(inbox, not_stored("its subject is too long"));
    return;
  }
  if (!can_store(subject)) {
    answer(inbox, not_stored(concat("the stream does not have the subject ", ticked(subject))));
    return;
  }
  try {
    connection_.publish(subject, data_of(request), ack,
                        {{reply_header, inbox},
                         {gate_header, lease_.key()},
                         {message_id_header, header_of(request, message_id_header)}});
  } catch (const Outage& outage) {
    answer(inbox, error_answer(outage.what()));
  }
}

void Gate::handle_ack(const Message& answer) {
  const std::optional<PublishAck> ack = read_ack(answer);
  if (!ack) return;
  const llvm::StringRef subject = natsMsg_GetSubject(answer.get());
  const auto [request, inbox] = subject.substr(ack_prefix_.size() + 1).split('.');
  if (!ack->error.empty()) {
    this->answer(inbox.str(), not_stored(ack->error));
  } else if (ack->is_duplicate) {
    const std::lock_guard lock(mutex_);
    duplicates_.push_back({ack->sequence, inbox.str(), request.str()});
  }
}

void Gate::expect(std::span<const Delivery> deliveries) {
  for (const Delivery& each : deliveries) {
    if (!each.message) refusals_.forget_up_to(each.last);
    if (!each.message || each.time < oldest_answered_) continue;
    const std::string_view inbox = header_of(each.message, reply_header);
    if (is_subject(inbox) && header_of(each.message, gate_header) == lease_.key())
      unanswered_.push_back({each.sequence, std::string(inbox)});
  }
}

void Gate::answer_if_requested(const monitor::FindingLine& finding) {
  if (!finding.is_answer) return;
  assert((unanswered_.empty() || unanswered_.front().sequence >= finding.place.line) &&
         "every record gets a verdict, in the order of the stream");
  std::string text = as_message(finding, connection_.max_payload());
  if (!unanswered_.empty() && unanswered_.front().sequence == finding.place.line) {
    answer(unanswered_.front().inbox, text);
    unanswered_.pop_front();
  }
  if (finding.kind != "accepted" && refusals_.knows(finding.place.line))
    refusals_.add(finding.place.line, std::move(text));
}

void Gate::answer_duplicates(Sequence passed) {
  std::vector<PendingRequest> due;
  {
    const std::lock_guard lock(mutex_);
    const auto is_due = [&](const PendingRequest& pending) { return pending.sequence <= passed; };
    llvm::copy_if(duplicates_, std::back_inserter(due), is_due);
    std::erase_if(duplicates_, is_due);
  }
  for (const PendingRequest& pending : due) answer(pending.inbox, first_verdict(pending));
}

/// The answer to a duplicate request. The server finds duplicates by their ids alone, across all
/// partitions, so this first checks that the stored event is really the same.
std::string Gate::first_verdict(const PendingRequest& pending) const {
  const Message first = stream_.at(pending.sequence);
  if (first && (digest_of_data(first) != pending.request ||
                !selection_.has_stored(natsMsg_GetSubject(first.get()))))
    return not_stored("another event has its Nats-Msg-Id");
  if (!first || !refusals_.knows(pending.sequence))
    return error_answer("the event is a duplicate, and its verdict is forgotten");
  const std::string* refusal = refusals_.find(pending.sequence);
  if (refusal == nullptr)
    return concat(llvm::json::Value(llvm::json::Object{{"kind", "accepted"},
                                                       {"file", stream_.name()},
                                                       {"line", pending.sequence},
                                                       {"duplicate", true}}));
  llvm::json::Object verdict = object_in(*refusal);
  verdict.try_emplace("duplicate", true);
  return concat(llvm::json::Value(std::move(verdict)));
}

/// A failure is ignored, since a client that gets no answer asks again.
void Gate::answer(const std::string& inbox, std::string_view text) const {
  try {
    if (!inbox.empty() && inbox.size() <= most_subject_bytes) connection_.publish(inbox, text);
  } catch (const Failure&) {
    return;
  }
}

}  // namespace gtc::broker

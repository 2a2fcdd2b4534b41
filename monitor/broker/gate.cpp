#include "monitor/broker/gate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/broker/publisher.h"

namespace gtc::broker {
namespace {

constexpr const char* asker_header = "Gtc-Asker";
/// The seat's key, since other monitors on the stream would answer by other rules.
constexpr const char* gate_header = "Gtc-Gate";
/// Of a message's two subjects. Past 4,096 bytes in a line, a server hangs up by default.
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
    subject = join_subjects(subject, token == "*" || token == ">" ? "gate" : token);
  return subject;
}

void check_durable(const Stream& stream, const Stream::Facts& facts) {
  const auto refuse = [&](const char* fault, const char* help) {
    throw Failure(Code::usage,
                  concat("a gate promises that events are durable, but the stream ",
                         ticked(stream.name()), fault),
                  help);
  };
  if (!facts.is_on_disk) refuse(" is kept in memory", "use a stream with file storage");
  if (facts.acknowledges_early)
    refuse(" has `persist_mode: async`, and acknowledges them before they are written",
           "use a stream with the default `persist_mode`");
  if (facts.limits_each_subject)
    refuse(" limits the messages of each subject", "limit the stream as a whole instead");
}

}  // namespace

Gate::Gate(const Stream& stream, const Stream::Facts& facts, const Selection& selection,
           std::string subject, const PartitionLease& seat, Refusals& refusals)
    : stream_(stream),
      connection_(stream.connection()),
      selection_(selection),
      stream_subjects_(facts.intake.subjects),
      subject_(std::move(subject)),
      patterns_{join_subjects(subject_, selection.tail())},
      seat_(seat),
      refusals_(refusals) {
  if (!selection.is_partitioned() && patterns_.front() != subject_) patterns_.push_back(subject_);
  check_durable(stream, facts);
  // Each partition's gate would hear every request, and only the server knows whose it is.
  if (facts.intake.transform && !selection.filter().empty())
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
  oldest_asked_ = time_of_day() - longest_wait;
  listeners_.clear();
  listeners_.emplace_back(connection_, receipts_ + ".>",
                          [this](const Message& answer) { take_receipt(answer); });
  for (const std::string& pattern : patterns_) {
    listeners_.emplace_back(connection_, pattern, [this](const Message& request) {
      const llvm::StringRef asked = natsMsg_GetSubject(request.get());
      const llvm::StringRef tail = asked.substr(subject_.size() + 1);
      store(request,
            join_subjects(selection_.head(),
                          tail.empty() ? without_wildcards(selection_.tail()) : tail.str()));
    });
  }
}

void Gate::store(const Message& request, const std::string& subject) const {
  // A new owner may have had the request too, and it must be stored once.
  if (!seat_.is_surely_held()) return;
  const std::string inbox(reply_subject_of(request));
  const std::string receipt =
      inbox.empty() ? "" : concat(receipts_, ".", digest_of_data(request), ".", inbox);
  if (subject.size() + receipt.size() > most_subject_bytes) {
    answer(inbox, not_stored("its subject is too long"));
    return;
  }
  if (!can_store(subject)) {
    answer(inbox, not_stored(concat("the stream does not have the subject ", ticked(subject))));
    return;
  }
  try {
    connection_.publish(subject, data_of(request), receipt,
                        {{asker_header, inbox},
                         {gate_header, seat_.key()},
                         {message_id_header, header_of(request, message_id_header)}});
  } catch (const Outage& outage) {
    answer(inbox, error_answer(outage.what()));
  }
}

void Gate::take_receipt(const Message& answer) {
  const std::optional<Receipt> receipt = read_receipt(answer);
  if (!receipt) return;
  const llvm::StringRef subject = natsMsg_GetSubject(answer.get());
  const auto [request, inbox] = subject.substr(receipts_.size() + 1).split('.');
  if (!receipt->error.empty()) {
    this->answer(inbox.str(), not_stored(receipt->error));
  } else if (receipt->is_duplicate) {
    const std::lock_guard lock(mutex_);
    repeats_.push_back({receipt->sequence, inbox.str(), request.str()});
  }
}

void Gate::expect(std::span<const Delivery> deliveries) {
  for (const Delivery& each : deliveries) {
    if (!each.message) refusals_.forget_up_to(each.last);
    if (!each.message || each.time < oldest_asked_) continue;
    const std::string_view inbox = header_of(each.message, asker_header);
    if (is_subject(inbox) && header_of(each.message, gate_header) == seat_.key())
      askers_.push_back({each.sequence, std::string(inbox)});
  }
}

void Gate::hear(const monitor::FindingLine& finding) {
  if (!finding.is_answer) return;
  std::string text = as_message(finding, connection_.max_payload());
  if (!askers_.empty() && askers_.front().sequence == finding.place.line) {
    answer(askers_.front().inbox, text);
    askers_.pop_front();
  }
  if (finding.kind != "accepted" && refusals_.knows(finding.place.line))
    refusals_.add(finding.place.line, std::move(text));
}

void Gate::answer_repeats(Sequence passed) {
  std::vector<Asker> due;
  {
    const std::lock_guard lock(mutex_);
    const auto is_due = [&](const Asker& asker) { return asker.sequence <= passed; };
    llvm::copy_if(repeats_, std::back_inserter(due), is_due);
    std::erase_if(repeats_, is_due);
  }
  for (const Asker& asker : due) answer(asker.inbox, first_verdict(asker));
}

/// The server compares only the ids, and does so across all partitions.
std::string Gate::first_verdict(const Asker& asker) const {
  const Message first = stream_.at(asker.sequence);
  if (first && (digest_of_data(first) != asker.request ||
                !selection_.has_stored(natsMsg_GetSubject(first.get()))))
    return not_stored("another event has its Nats-Msg-Id");
  if (!first || !refusals_.knows(asker.sequence))
    return error_answer("the event is a duplicate, and its verdict is forgotten");
  const std::string* refusal = refusals_.find(asker.sequence);
  if (refusal == nullptr)
    return concat(llvm::json::Value(llvm::json::Object{{"kind", "accepted"},
                                                       {"file", stream_.name()},
                                                       {"line", asker.sequence},
                                                       {"duplicate", true}}));
  llvm::json::Object verdict = object_in(*refusal);
  verdict.try_emplace("duplicate", true);
  return concat(llvm::json::Value(std::move(verdict)));
}

/// An asker that gets no answer asks again.
void Gate::answer(const std::string& inbox, std::string_view text) const {
  try {
    if (!inbox.empty() && inbox.size() <= most_subject_bytes) connection_.publish(inbox, text);
  } catch (const Failure&) {
    return;
  }
}

}  // namespace gtc::broker

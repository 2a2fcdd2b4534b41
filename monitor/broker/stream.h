// Queries about one JetStream stream. Each call asks the server anew, and may throw Outage.
#pragma once

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "monitor/broker/connection.h"
#include "monitor/broker/stream_info.h"

namespace gtc::broker {

class Stream {
 public:
  Stream(const Connection& connection, std::string name)
      : connection_(connection), name_(std::move(name)) {}

  const Connection& connection() const { return connection_; }
  const std::string& name() const { return name_; }

  std::optional<StreamInfo> info_if_any() const;
  /// Throws Failure if there is no such stream.
  StreamInfo info() const;

  /// The message with this number, or null if the stream does not have it.
  Message at(Sequence sequence) const;
  /// The last message to this subject, or null. The subject must have no wildcard: with one, server
  /// 2.9 finds nothing once the last message is deleted.
  Message latest(const std::string& subject) const;
  /// Whether the stream has a message after `sequence` that matches the pattern `subjects`.
  bool has_after(Sequence sequence, const std::string& subjects) const;

 private:
  /// Calls JetStream's JSON API for this stream. Returns nothing if the answer is the error
  /// `absent`.
  std::optional<llvm::json::Object> call(std::string_view operation, const std::string& request,
                                         jsErrCode absent, std::string_view doing) const;
  Message found(natsStatus status, Message message) const;

  const Connection& connection_;
  std::string name_;
};

/// The streams that store some of these subjects.
std::vector<std::string> streams_with(const Connection& connection, const std::string& subject);

// The subjects under which a stream stores its messages differ from those that clients publish to
// if it has a `subject_transform`, `sources` or a `mirror`. The next two functions, which are in
// stored_subjects.cpp, ask the server about the streams that this one copies.

/// All the subjects that the stream may store. An origin that gtc cannot inspect, such as one in
/// another account, is taken to have any subject.
std::vector<SubjectSet> stored_subjects(const Stream& stream, const StreamInputs& inputs);

/// The subjects under which the stream would store what a client of this account publishes to
/// `published`.
std::vector<SubjectSet> stored_subjects(const Stream& stream, const StreamInputs& inputs,
                                        std::string_view published);

/// Parses a JSON object. The result is empty if the text is anything else.
llvm::json::Object object_in(std::string_view text);

/// The server's answer to a message that it was to store.
struct PublishAck {
  /// Why the message was not stored, or empty if it was.
  std::string error;
  Sequence sequence = 0;
  /// Whether an earlier message had the same `Nats-Msg-Id`. If so, `sequence` is that of the
  /// earlier one.
  bool is_duplicate = false;
};

/// Returns nothing if the answer comes from an ordinary subscriber, and not from JetStream.
std::optional<PublishAck> read_ack(const Message& answer);

inline constexpr const char* message_id_header = "Nats-Msg-Id";

}  // namespace gtc::broker

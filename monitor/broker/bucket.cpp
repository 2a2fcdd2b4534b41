#include "monitor/broker/bucket.h"

#include <llvm/ADT/StringExtras.h>

#include <limits>
#include <thread>

#include "compiler/support/text.h"

namespace gtc::broker {
namespace {

constexpr const char* bucket_name = "gtc";

std::string subject_of_key(const std::string& key) { return concat("$KV.", bucket_name, ".", key); }

}  // namespace

Bucket::Bucket(const Connection& connection, int replicas)
    : stream_(connection, concat("KV_", bucket_name)) {
  if (!stream_.info_if_any()) make(replicas);
  wait_until_ready();
}

void Bucket::make(int replicas) const {
  const Connection& connection = stream_.connection();
  kvConfig config{};
  config.Bucket = bucket_name;
  config.Description = "The checkpoints of gtc monitor";
  config.Replicas = replicas;
  Owned<kvStore, kvStore_Destroy> store;
  try {
    connection.check(js_CreateKeyValue(Into(store).get(), connection.jetstream(), &config),
                     concat("make the bucket ", ticked(bucket_name)));
  } catch (const Outage&) {
    if (!stream_.info_if_any()) throw;  // or else another monitor came first
  }
}

/// Another monitor may be creating the bucket right now, and server 2.9.10 crashes if it is read
/// meanwhile. A stream takes writes only once it is complete, so this tries a write that cannot
/// succeed until the server refuses it.
void Bucket::wait_until_ready() const {
  constexpr Milliseconds period{20};
  for (const Clock::time_point start = Clock::now();; std::this_thread::sleep_for(period)) {
    try {
      replace("probe", "", std::numeric_limits<std::int64_t>::max());
      return;
    } catch (const Outage&) {
      if (Clock::now() - start >= Connection::request_timeout) throw;
    }
  }
}

std::string Bucket::token(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_plain = llvm::isAlnum(c) || c == '_' || c == '-';
    escaped += is_plain ? std::string(1, c) : "=" + llvm::toHex(llvm::StringRef(&c, 1));
  }
  return escaped;
}

Bucket::Entry Bucket::get(const std::string& key) const {
  const Message message = stream_.latest(subject_of_key(key));
  if (!message) return {};
  const bool is_deleted = !header_of(message, "KV-Operation").empty();
  return {natsMsg_GetSequence(message.get()),
          is_deleted ? std::nullopt : std::optional<std::string>(data_of(message))};
}

std::optional<Sequence> Bucket::write(const std::string& key, std::string_view value,
                                      jsPubOptions options) const {
  Owned<jsPubAck, jsPubAck_Destroy> ack;
  jsErrCode code{};
  const natsStatus status =
      js_Publish(Into(ack).get(), connection().jetstream(), subject_of_key(key).c_str(),
                 value.data(), static_cast<int>(value.size()), &options, &code);
  if (code == JSStreamWrongLastSequenceErr) return std::nullopt;
  if (status == NATS_NO_RESPONDERS && !stream_.info_if_any())
    throw Failure(Code::checkpoint, concat("the bucket ", ticked(bucket_name), " has been deleted"),
                  "restore it, or start again to judge the stream from its start");
  connection().check(status, concat("write to the bucket ", ticked(bucket_name)));
  return ack->Sequence;
}

Sequence Bucket::put(const std::string& key, std::string_view value) const {
  return write(key, value, {}).value();
}

std::optional<Sequence> Bucket::replace(const std::string& key, std::string_view value,
                                        Sequence revision) const {
  jsPubOptions options{};
  options.ExpectLastSubjectSeq = revision;
  options.ExpectNoMessage = revision == 0;
  return write(key, value, options);
}

void Bucket::purge(const std::string& keys, std::optional<Sequence> before) const {
  if (before == 1U) return;  // the server would remove all
  const std::string subject = subject_of_key(keys);
  jsOptions options{};
  options.Stream.Purge.Subject = subject.c_str();
  options.Stream.Purge.Sequence = before.value_or(0);
  connection().check(
      js_PurgeStream(connection().jetstream(), stream_.name().c_str(), &options, nullptr),
      "remove an old checkpoint");
}

}  // namespace gtc::broker

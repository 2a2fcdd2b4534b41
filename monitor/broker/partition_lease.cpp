#include "monitor/broker/partition_lease.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <cassert>
#include <condition_variable>
#include <new>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"
#include "monitor/checkpoint/envelope.h"

namespace gtc::broker {
namespace {

constexpr std::int64_t head_format = 1;
constexpr std::size_t most_piece_bytes = mebibyte / 2;

std::string to_json(const PartitionLease::Head& head) {
  return concat(llvm::json::Value(llvm::json::Object{{"format", head_format},
                                                     {"owner", valid_utf8(head.owner)},
                                                     {"inbox", head.inbox},
                                                     {"lease_ms", head.lease_ms},
                                                     {"generation", head.generation},
                                                     {"pieces", head.pieces}}));
}

}  // namespace

PartitionLease::PartitionLease(const Bucket& bucket, std::string prefix, std::string owner,
                               Duration period, bool is_fresh)
    : bucket_(bucket),
      connection_(bucket.connection()),
      prefix_(std::move(prefix)),
      owner_(std::move(owner)),
      period_(std::chrono::ceil<Milliseconds>(period)),
      is_fresh_(is_fresh),
      ping_listener_(connection_, inbox_, [this](const Message& call) {
        connection_.publish(std::string(reply_subject_of(call)), "");
      }) {}

std::string PartitionLease::name() const { return concat(ticked(prefix_), " in the bucket `gtc`"); }

PartitionLease::Head PartitionLease::parse(const std::string& text) const {
  const llvm::json::Value json = object_in(text);
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper object(json, root);
  std::int64_t format = 0;
  Head head;
  if (object.map("format", format) && format == head_format && object.map("owner", head.owner) &&
      object.map("inbox", head.inbox) && object.map("lease_ms", head.lease_ms) &&
      object.map("generation", head.generation) && object.map("pieces", head.pieces) &&
      head.pieces >= 0 && head.inbox.starts_with("_INBOX."))
    return head;
  if (is_fresh_) return {};
  if (format > head_format)
    throw monitor::later_checkpoint(name(), static_cast<std::uint64_t>(format));
  throw monitor::damaged_checkpoint(name(), "its head is not what gtc writes");
}

PartitionLease::Occupancy PartitionLease::inspect() {
  const std::uint64_t epoch = connection_.epoch();
  const Bucket::Entry entry = bucket_.get(head_key_);
  head_ = entry.value ? parse(*entry.value) : Head();
  if (entry.revision != revision_ || epoch != seen_epoch_) unchanged_since_ = Clock::now();
  revision_ = entry.revision;
  seen_epoch_ = epoch;
  const auto silence = std::chrono::floor<Milliseconds>(Clock::now() - unchanged_since_);
  if (head_.inbox.empty() || head_.inbox == inbox_ || silence.count() > head_.lease_ms)
    return Occupancy::vacant;

  constexpr Milliseconds wait{200};
  Message answer;
  const natsStatus status = natsConnection_Request(Into(answer).get(), connection_.core(),
                                                   head_.inbox.c_str(), "", 0, wait.count());
  if (status == NATS_OK) {
    answered_epoch_ = epoch;
    return Occupancy::held;
  }
  // After a restart of the server, the owner may only be slower to connect again.
  const bool is_gone = status == NATS_NO_RESPONDERS && connection_.epoch() == answered_epoch_;
  return is_gone ? Occupancy::vacant : Occupancy::unclear;
}

std::string PartitionLease::piece_key(const Head& head, std::int64_t number) const {
  return concat(prefix_, ".piece.", head.generation, ".", number);
}

std::optional<std::string> PartitionLease::load() const {
  std::string bytes;
  for (std::int64_t number = 0; number < head_.pieces; ++number) {
    const Bucket::Entry piece = bucket_.get(piece_key(head_, number));
    if (!piece.value && bucket_.get(head_key_).revision != revision_) return std::nullopt;
    if (!piece.value) throw monitor::damaged_checkpoint(name(), "one of its pieces is missing");
    bytes += *piece.value;
  }
  return bytes;
}

bool PartitionLease::write(const Head& head) {
  for (;;) {
    const Clock::time_point start = Clock::now();
    const std::uint64_t epoch = connection_.epoch();
    if (const std::optional<Sequence> next = bucket_.replace(head_key_, to_json(head), revision_)) {
      revision_ = *next;
      head_ = head;
      renewed_at_ = start;
      renewed_epoch_ = epoch;
      return true;
    }
    // An earlier write may have been made, and only its answer lost.
    const Bucket::Entry entry = bucket_.get(head_key_);
    if (!llvm::StringRef(entry.value.value_or("")).contains(inbox_)) return false;
    revision_ = entry.revision;
  }
}

bool PartitionLease::acquire() {
  assert(!renewer_.joinable() && "the lease is acquired only once");
  if (!write({owner_, inbox_, period_.count(), head_.generation, head_.pieces})) return false;
  renewer_ = std::jthread([this](const std::stop_token& stop) { renew(stop); });
  return true;
}

/// The lease is renewed on a thread of its own, since a large checkpoint may take longer than a
/// lease period to write or read.
void PartitionLease::renew(const std::stop_token& stop) {
  constexpr Milliseconds tick{20};
  std::mutex own;
  std::unique_lock sleep(own);
  std::condition_variable_any wakeup;
  while (!is_fenced_ &&
         !wakeup.wait_for(sleep, stop, tick, [&] { return stop.stop_requested(); })) {
    if (Clock::now() - renewed_at_.load() < period_ / 3 && renewed_epoch_ == connection_.epoch())
      continue;
    if (progressed_at_.load() < Clock::now() - std::max(period_, 2 * Connection::request_timeout))
      continue;
    try {
      const std::lock_guard lock(mutex_);
      if (!write(head_)) is_fenced_ = true;
    } catch (const Failure&) {
      continue;  // the main thread meets it too, and reports it
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
}

void PartitionLease::commit(std::string_view checkpoint) {
  assert(renewer_.joinable() && "only the owner writes a checkpoint");
  assert(!checkpoint.empty() && "a head without pieces would mean that there is no checkpoint");
  check();
  const std::size_t piece_bytes = std::min(most_piece_bytes, connection_.max_payload() / 2);
  Head head{owner_, inbox_, period_.count(),
            concat(llvm::StringRef(inbox_).rsplit('.').second, "-", ++generation_count_)};
  if (!orphaned_pieces_.empty()) bucket_.purge(orphaned_pieces_);
  orphaned_pieces_ = concat(prefix_, ".piece.", head.generation, ".>");
  Sequence first = 0;
  for (std::size_t at = 0; at < checkpoint.size(); at += piece_bytes) {
    const Sequence revision =
        bucket_.put(piece_key(head, head.pieces++), checkpoint.substr(at, piece_bytes));
    if (at == 0) first = revision;
  }
  orphaned_pieces_.clear();  // the head may come to name them, even if its write seems to fail
  if (const std::lock_guard lock(mutex_); !write(head)) is_fenced_ = true;
  check();
  // This removes the older checkpoints. The pieces of a later owner have later revisions, and stay.
  bucket_.purge(prefix_ + ".piece.>", first);
}

void PartitionLease::check() const {
  if (is_fenced_)
    throw Failure(Code::broker,
                  concat("this monitor is fenced off: another has taken over as the owner of ",
                         ticked(prefix_)),
                  "start this one again as a standby; if it was only slow, raise `--lease`");
}

bool PartitionLease::is_surely_held() const {
  return !is_fenced_ && renewed_epoch_ == connection_.epoch() &&
         Clock::now() - renewed_at_.load() < period_;
}

}  // namespace gtc::broker

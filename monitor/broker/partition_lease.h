// The one owner of a partition, and its checkpoint, as the bucket has them.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "compiler/support/duration.h"
#include "monitor/broker/bucket.h"

namespace gtc::broker {

// Note [Seats]
//
// One key, the *head*, names both the owner and the checkpoint, and is only ever written by
// compare-and-set. So taking the seat fences the old owner off, with no clock to trust: its next
// write finds another revision. The checkpoint's pieces go under new keys first, and count only
// once the head names them.
//
// The owner writes the head three times in each lease. A standby takes over when the revision has
// stood still for a lease, or when nobody listens at the owner's inbox any more. A wrong guess
// costs the owner its seat, and nothing else.
//
// The head is a JSON object. Its format 1 has `format`, `owner`, `inbox` and `lease_ms`; and
// `generation` and `pieces`, for the keys `piece.GENERATION.0` and on. `pieces` is 0 until there is
// a checkpoint.

class PartitionLease {
 public:
  struct Head {
    /// For people.
    std::string owner = {};
    std::string inbox = {};
    std::int64_t lease_ms = 0;
    std::string generation = {};
    std::int64_t pieces = 0;
  };

  enum class Occupancy : std::uint8_t { vacant, held, unclear };

  /// `prefix` is that of its keys. One that `is_fresh` does not mind a damaged head.
  PartitionLease(const Bucket& bucket, std::string prefix, std::string owner, Duration lease,
                 bool is_fresh);

  const std::string& key() const { return prefix_; }
  /// For errors.
  std::string name() const;

  // These are for a monitor that does not have the seat yet. They throw Outage or Failure.
  /// Reads the head. It is `unclear` while the owner is silent, but its lease has not run out.
  Occupancy look();
  /// As of `look`.
  const std::string& holder() const { return head_.owner; }
  bool has_checkpoint() const { return head_.pieces > 0; }
  /// The checkpoint as of `look`, or nothing if another has replaced it since.
  std::optional<std::string> load() const;
  /// Returns false if the head has changed since `look`. Otherwise a thread now renews the lease.
  bool take();

  // These are for the owner. They throw Failure once another has the seat.
  void commit(std::string_view checkpoint);
  void check() const;
  /// The lease is renewed only while one of these is recent, so that an owner that hangs loses it.
  /// The second comes before work that may take long, and holds until the next.
  void note_progress() { progressed_at_ = Clock::now(); }
  void note_long_work() { progressed_at_ = Clock::time_point::max(); }
  /// Whether no standby can have taken over. Any thread may ask.
  bool is_surely_held() const;

 private:
  Head parse(const std::string& text) const;
  std::string piece_key(const Head& head, std::int64_t number) const;
  /// Returns false if another has written it.
  bool write(const Head& head);
  void renew(const std::stop_token& stop);

  const Bucket& bucket_;
  const Connection& connection_;
  std::string prefix_;
  std::string head_key_ = prefix_ + ".head";
  std::string owner_;
  Milliseconds lease_;
  bool is_fresh_;
  std::string inbox_ = Connection::new_inbox();
  std::uint64_t generation_count_ = 0;
  /// The keys of pieces that a failed commit has left, and that may fill the bucket.
  std::string litter_;
  /// Since when the revision has stood, on a connection that has not changed.
  Clock::time_point unchanged_since_;
  std::uint64_t seen_epoch_ = 0;
  /// That in which the owner last answered.
  std::uint64_t attended_epoch_ = 0;

  /// Of the next two, once there is a renewer.
  std::mutex mutex_;
  Head head_;
  Sequence revision_ = 0;
  std::atomic<Clock::time_point> renewed_at_;
  std::atomic<Clock::time_point> progressed_at_ = Clock::time_point::max();
  std::atomic<std::uint64_t> renewed_epoch_ = 0;
  std::atomic<bool> is_deposed_ = false;

  Listener presence_;
  std::jthread renewer_;
};

}  // namespace gtc::broker

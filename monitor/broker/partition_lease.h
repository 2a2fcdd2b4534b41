// Makes sure that a partition has one owner at a time, and stores its checkpoint. Both are kept in
// the key-value bucket.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "compiler/support/duration.h"
#include "monitor/broker/bucket.h"

namespace gtc::broker {

// Note [Partition leases]
//
// One key, the *head*, names both the owner and the checkpoint, and is only ever written by
// compare-and-set. So acquiring the lease fences the old owner off without trusting any clock: its
// next write finds another revision. A checkpoint is first written in pieces under new keys, and
// counts only once the head names them.
//
// The owner rewrites the head three times in each lease period. A standby takes over when the
// head's revision has not changed for a lease period, or when nobody listens at the owner's inbox
// any more. If the owner was only slow, it loses the lease and stops, and no data is lost.
//
// The head is a JSON object. Its format 1 has `format`, `owner`, `inbox` and `lease_ms`; and
// `generation` and `pieces`, for the keys `piece.GENERATION.0` and on. `pieces` is 0 until there is
// a checkpoint.

class PartitionLease {
 public:
  struct Head {
    /// The owner's process and host, for messages.
    std::string owner = {};
    /// A subject on which the owner answers while it is alive. It also identifies the owner.
    std::string inbox = {};
    std::int64_t lease_ms = 0;
    /// The name of the checkpoint, and the number of its pieces.
    std::string generation = {};
    std::int64_t pieces = 0;
  };

  enum class Occupancy : std::uint8_t { vacant, held, unclear };

  /// Every key of this partition starts with `prefix`. With `is_fresh`, a damaged head counts as
  /// vacant instead of being an error.
  PartitionLease(const Bucket& bucket, std::string prefix, std::string owner, Duration period,
                 bool is_fresh);

  const std::string& key() const { return prefix_; }
  /// What error messages call the checkpoint.
  std::string name() const;

  // The next functions are for a monitor that does not hold the lease yet. They throw Outage or
  // Failure.

  /// Reads the head. The result is `unclear` if the owner is silent, but its lease has not run out.
  Occupancy inspect();
  /// The owner, as `inspect` last found it.
  const std::string& holder() const { return head_.owner; }
  bool has_checkpoint() const { return head_.pieces > 0; }
  /// The checkpoint that `inspect` last found, or nothing if the owner has replaced it since.
  std::optional<std::string> load() const;
  /// Becomes the owner, and starts a thread that renews the lease. Returns false instead if the
  /// head has changed since `inspect`.
  bool acquire();

  // The next functions are for the owner.

  /// Replaces the checkpoint atomically. Throws Outage, or Failure as `check` does.
  void commit(std::string_view checkpoint);
  /// Throws Failure if another monitor has taken over.
  void check() const;
  /// The lease is renewed only while `note_progress` was called recently, so that an owner that
  /// hangs loses it. `note_long_work` suspends that rule until the next `note_progress`.
  void note_progress() { progressed_at_ = Clock::now(); }
  void note_long_work() { progressed_at_ = Clock::time_point::max(); }
  /// Whether it is certain that no standby has taken over. Any thread may call this.
  bool is_surely_held() const;

 private:
  Head parse(const std::string& text) const;
  std::string piece_key(const Head& head, std::int64_t number) const;
  /// Writes the head by compare-and-set. Returns false if another monitor has written it.
  bool write(const Head& head);
  void renew(const std::stop_token& stop);

  const Bucket& bucket_;
  const Connection& connection_;
  std::string prefix_;
  std::string head_key_ = prefix_ + ".head";
  std::string owner_;
  Milliseconds period_;
  bool is_fresh_;
  std::string inbox_ = Connection::new_inbox();
  std::uint64_t generation_count_ = 0;
  /// The keys of pieces that a failed commit has left, and that may fill the bucket.
  std::string orphaned_pieces_;
  /// Since when the head's revision and the connection's epoch have both been unchanged.
  Clock::time_point unchanged_since_;
  std::uint64_t seen_epoch_ = 0;
  /// The epoch of the connection in which the owner last answered at its inbox.
  std::uint64_t answered_epoch_ = 0;

  /// Guards `head_` and `revision_` once the renewing thread runs.
  std::mutex mutex_;
  Head head_;
  Sequence revision_ = 0;
  std::atomic<Clock::time_point> renewed_at_;
  std::atomic<Clock::time_point> progressed_at_ = Clock::time_point::max();
  std::atomic<std::uint64_t> renewed_epoch_ = 0;
  std::atomic<bool> is_fenced_ = false;

  Listener ping_listener_;
  std::jthread renewer_;
};

}  // namespace gtc::broker

// Shares the judging of a batch of records among threads, by conversation.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "monitor/conversations/acceptor.h"
#include "monitor/loop/record_loop.h"

namespace gtc::monitor {

// Note [Shards]
//
// A plain event changes only its own conversation (see Acceptor), so it may be taken before earlier
// events of other conversations. The hash of its key puts each conversation into a *shard*, and one
// thread takes a shard's plain events of a whole batch, in order. The owner (see Note [Tasks]) then
// goes through the batch as it would alone, and only counts the events that have been taken.
//
// The rest are the events that bring a finding, fire a timer or start a conversation. A shard
// leaves each of those to the owner, and with it the later events of that conversation in the
// batch. So the owner finds every conversation as one thread would have left it, and reports the
// same.
//
// Each shard has its own cache of steps. The caches form a group, so that a conversation can pass
// from one to another.

/// See Note [Shards].
class Shards {
 public:
  /// Says whether a record is one that an Acceptor may be given. Several threads call it at once.
  using IsEligible = std::function<bool(const Record&)>;

  /// The cache that the owner uses must have the number 0 in a group of `group_size(loop)`.
  Shards(RecordLoop& loop, const MonitorProgram& program, const EventClassifier& classifier,
         const Conversations& conversations, IsEligible is_eligible);

  /// 1 if the options leave nothing to share.
  static std::uint32_t group_size(const LoopOptions& options, const MonitorProgram& program);

  /// Takes the plain events among the records, if that is worth it, and returns whether it was.
  bool take(std::span<const Record> records);
  /// After `take`, and once for each event in turn: its conversation if it was taken, or else null.
  Conversation* next_taken(const Record& record) {
    Shard& shard = shard_of(record);
    return shard.taken[shard.next++];
  }

  /// Adds what the events that were taken have used.
  void add_coverage(Coverage& all) const;

 private:
  struct alignas(64) Shard {
    Shard(Shards& all, std::uint32_t number);

    Coverage coverage;
    LazyDfa dfa;
    Acceptor acceptor;
    std::vector<std::reference_wrapper<const Record>> events;
    /// An entry for each of those, of which `next_taken` has given `next`.
    std::vector<Conversation*> taken;
    std::size_t next = 0;
    std::vector<Conversation*> deferred;
  };

  /// The table of conversations uses the low bits of the hash.
  Shard& shard_of(const Record& record) {
    return *shards_[((record.preview.key_hash >> 32U) * shards_.size()) >> 32U];
  }
  void take_events(Shard& shard) const;

  RecordLoop& loop_;
  const MonitorProgram& program_;
  const EventClassifier& classifier_;
  const Conversations& conversations_;
  IsEligible is_eligible_;
  std::uint32_t group_size_;
  /// The slot of the conversations' keys, and the position of the current file's line 0.
  SlotId key_slot_{};
  LogLine base_ = 0;
  /// They are made for the first batch that is shared.
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace gtc::monitor

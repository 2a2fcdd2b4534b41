// The open conversations, by key and in the order in which they began.
#pragma once

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/simple_ilist.h>

#include <memory>
#include <string_view>

#include "compiler/support/memory.h"
#include "monitor/conversations/slices.h"
#include "monitor/engine/role_bindings.h"
#include "monitor/loop/key_table.h"
#include "monitor/loop/lifetimes.h"

namespace gtc::monitor {

/// The state of one conversation. There may be millions, so what only some options need is kept
/// apart, in `extras`.
struct Conversation : llvm::ilist_node<Conversation> {
  /// The Lifetime is used only with timers or `--idle`.
  struct Extras : Lifetime {
    Timers timers;
    Conversation* owner = nullptr;
    /// Present with `--each`. Then `state` and `timers` are unused, and `history` has the events
    /// that belong to no slice.
    std::unique_ptr<Slices> slices;
    Bindings bindings;
    /// The number of its latest record in the whole log, if the line number does not tell that
    /// record from an earlier one. Otherwise 0.
    std::uint64_t record_number = 0;
  };

  /// The key lies in memory right after this object.
  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_size}; }
  Slices* slices() const { return extras != nullptr ? extras->slices.get() : nullptr; }
  /// Its latest events, among them those of one value of `--each`.
  History history_of(std::string_view slice) const {
    return slices() == nullptr ? history : history.merged_with(slices()->history(slice));
  }

  std::size_t key_size = 0;
  State state;
  [[no_unique_address]] History history;
  bool has_violated = false;
  /// Whether the engine has passed a limit, so that the state is no longer known.
  bool is_lost = false;
  /// Whether some repair may yet explain it. See Note [Repairs].
  bool has_repairs = false;
  /// Whether its further events in the current batch are left to the owner. See Note [Shards].
  bool is_deferred = false;
  /// The position of its latest event.
  LogLine latest = 0;
  /// Null until `Conversations::extras_of` is called.
  Extras* extras = nullptr;
};

/// A hash table that owns the conversations, and iterates over them from the oldest.
class Conversations {
 public:
  Conversations() = default;
  Conversations(const Conversations&) = delete;
  Conversations& operator=(const Conversations&) = delete;
  ~Conversations();

  struct Key {
    std::string_view text;
    std::uint64_t hash;
  };

  static std::uint64_t hash(std::string_view key) { return llvm::hash_value(llvm::StringRef(key)); }

  Conversation* find(Key key) const {
    return table_.find(key.hash, [&](const Conversation& each) { return each.key() == key.text; });
  }

  /// Calls `take` for each record, having prefetched its conversation.
  template <class Records, class Take>
  void take_each(const Records& records, Take take, bool prefetches = true) const {
    table_.take_with_prefetch(records, /*cached=*/prefetches ? 2048 : size(), prefetched_bytes_,
                              take);
  }

  /// The key must be new.
  Conversation& add(Key key);
  /// Makes them if need be.
  Conversation::Extras& extras_of(Conversation& conversation);
  void erase(Conversation& conversation);

  std::size_t size() const { return table_.size(); }
  auto begin() { return by_age_.begin(); }
  auto end() { return by_age_.end(); }

 private:
  void destroy(Conversation& conversation);

  Pool pool_;
  KeyTable<Conversation, 75> table_{4096};
  llvm::simple_ilist<Conversation> by_age_;
  /// What an event reads of the latest conversation: itself, its key, and its times and timers if
  /// it has extras. Those mostly lie right after the key, since the pool made them next.
  std::size_t prefetched_bytes_ = sizeof(Conversation);
};

}  // namespace gtc::monitor

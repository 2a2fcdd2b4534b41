// The open conversations, by key and in the order in which they began.
#pragma once

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/simple_ilist.h>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/support/memory.h"
#include "monitor/conversations/slices.h"
#include "monitor/engine/role_bindings.h"
#include "monitor/loop/lifetimes.h"

namespace gtc::monitor {

/// The state of one conversation. There may be millions, so what only some options need is kept
/// apart, in `extras`.
struct Conversation : llvm::ilist_node<Conversation> {
  /// The Lifetime is used only with timers or `--idle`.
  struct Extras : Lifetime {
    Conversation* owner = nullptr;
    Bindings bindings;
    /// Present with `--each`. Then `state` and `timers` are unused, and `history` has the events
    /// that belong to no slice.
    std::unique_ptr<Slices> slices;
    Timers timers;
    /// The number of its latest record in the whole log, if the line number does not tell that
    /// record from an earlier one. Otherwise 0.
    std::uint64_t record_number = 0;
  };

  /// The key lies in memory right after this object.
  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_size}; }
  Slices* slices() const { return extras ? extras->slices.get() : nullptr; }

  Extras& make_extras() {
    if (!extras) extras = std::make_unique<Extras>();
    extras->owner = this;
    return *extras;
  }

  std::size_t key_size = 0;
  State state;
  [[no_unique_address]] History history;
  bool has_violated = false;
  /// Whether the engine has passed a limit, so that the state is no longer known.
  bool is_lost = false;
  /// The position of its latest event.
  LogLine latest = 0;
  std::unique_ptr<Extras> extras;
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
    for (std::size_t at = home(key.hash);; at = home(at + 1)) {
      const auto [conversation, own_hash] = slots_[at];
      if (conversation == nullptr || (own_hash == key.hash && conversation->key() == key.text))
        return conversation;
    }
  }

  /// Whether the conversations are too many for the processor's cache. `find` then has two cache
  /// misses, which the next two functions start early. See `take_with_prefetch`.
  bool are_many() const { return count_ > 4096; }
  void prefetch_slot(std::uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  /// Inlined, since g++ drops a call that has no other effect.
  [[gnu::always_inline]] void prefetch_entry(std::uint64_t hash) const {
    constexpr std::size_t cache_line = 64;
    std::size_t at = home(hash);
    while (slots_[at].hash != hash && slots_[at].conversation != nullptr) at = home(at + 1);
    if (slots_[at].conversation == nullptr) return;
    const auto* bytes = reinterpret_cast<const char*>(slots_[at].conversation);
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + cache_line);
    __builtin_prefetch(bytes + sizeof(Conversation) + 8);  // its key
  }

  /// The key must be new.
  Conversation& add(Key key);
  void erase(Conversation& conversation);

  std::size_t size() const { return count_; }
  auto begin() { return by_age_.begin(); }
  auto end() { return by_age_.end(); }

 private:
  /// A StringMap would do, but it cannot prefetch, and its hash is weak on keys that count up.
  struct Slot {
    Conversation* conversation = nullptr;
    std::uint64_t hash = 0;
  };

  std::size_t home(std::uint64_t hash) const { return hash & (slots_.size() - 1); }
  void place(Slot slot);
  void destroy(Conversation& conversation);

  Pool pool_;
  std::vector<Slot> slots_ = std::vector<Slot>(4096);
  std::size_t count_ = 0;
  llvm::simple_ilist<Conversation> by_age_;
};

}  // namespace gtc::monitor

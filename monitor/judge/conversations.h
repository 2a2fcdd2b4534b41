// The open conversations, by key and in the order of their age.
#pragma once

#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/simple_ilist.h>

#include <memory>
#include <optional>
#include <string_view>

#include "monitor/judge/cast.h"
#include "monitor/judge/slices.h"
#include "monitor/log/time.h"

namespace gtc::monitor {

/// There may be millions, so what only some options need is kept apart.
struct Conversation : llvm::ilist_node<Conversation> {
  struct Extras {
    Bindings bindings;
    /// With these, `state` and `timers` are unused, and `history` has the events that belong to no
    /// slice.
    std::unique_ptr<Slices> slices;
    Timers timers;
    /// In the agenda of the wall clock.
    Ticket ticket;
    /// For `--idle`: the time of its latest event, and of the whole log at that event.
    Duration own_time = Duration::min();
    Duration log_time{};
  };

  std::string_view key() const { return entry->first(); }
  Slices* slices() const { return extras ? extras->slices.get() : nullptr; }

  Extras& make_extras() {
    if (!extras) extras = std::make_unique<Extras>();
    return *extras;
  }

  llvm::StringMapEntry<Conversation>* entry = nullptr;
  State state;
  [[no_unique_address]] History history;
  bool has_violated = false;
  /// The engine has passed a limit, so its state is no longer known.
  bool is_lost = false;
  Position latest = 0;
  std::unique_ptr<Extras> extras;
};

class Conversations {
 public:
  Conversations() = default;
  Conversations(const Conversations&) = delete;
  Conversations& operator=(const Conversations&) = delete;
  ~Conversations() { by_age_.clearAndDispose(destroy); }

  Conversation* find(std::string_view key) {
    const auto found = by_key_.find_as(llvm::CachedHashStringRef(key));
    return found == by_key_.end() ? nullptr : found->conversation;
  }

  /// The key must be new.
  Conversation& add(std::string_view key) {
    llvm::MallocAllocator allocator;
    auto* entry = llvm::StringMapEntry<Conversation>::Create(key, allocator);
    Conversation& conversation = entry->second;
    conversation.entry = entry;
    by_key_.insert(slot_of(conversation));
    by_age_.push_back(conversation);
    return conversation;
  }

  void erase(Conversation& conversation) {
    by_key_.erase(slot_of(conversation));
    by_age_.removeAndDispose(conversation, destroy);
  }

  void make_youngest(Conversation& conversation) {
    by_age_.remove(conversation);
    by_age_.push_back(conversation);
  }

  Conversation* oldest() { return by_age_.empty() ? nullptr : &by_age_.front(); }

  auto begin() { return by_age_.begin(); }
  auto end() { return by_age_.end(); }

 private:
  /// A StringMap would do, but its hash is weak on keys that count up, as most do.
  struct Slot {
    Conversation* conversation;
    std::uint32_t hash;
  };

  // NOLINTBEGIN(readability-identifier-naming): DenseSet chooses these names
  struct SlotInfo {
    static Slot getEmptyKey() { return {nullptr, 0}; }
    static Slot getTombstoneKey() { return {nullptr, 1}; }
    static unsigned getHashValue(Slot slot) { return slot.hash; }
    static unsigned getHashValue(llvm::CachedHashStringRef key) { return key.hash(); }
    static bool isEqual(Slot a, Slot b) {
      return a.conversation == b.conversation && a.hash == b.hash;
    }
    static bool isEqual(llvm::CachedHashStringRef key, Slot slot) {
      return key.hash() == slot.hash && slot.conversation != nullptr &&
             key.val() == slot.conversation->entry->first();
    }
  };
  // NOLINTEND(readability-identifier-naming)

  static Slot slot_of(Conversation& conversation) {
    return {&conversation, llvm::CachedHashStringRef(conversation.key()).hash()};
  }

  static void destroy(Conversation* conversation) {
    llvm::MallocAllocator allocator;
    conversation->entry->Destroy(allocator);
  }

  llvm::DenseSet<Slot, SlotInfo> by_key_;
  llvm::simple_ilist<Conversation> by_age_;
};

}  // namespace gtc::monitor

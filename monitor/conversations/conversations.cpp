#include "monitor/conversations/conversations.h"

#include <algorithm>
#include <new>

namespace gtc::monitor {
namespace {

/// Only the start of a long key is worth prefetching.
std::size_t bytes_with_key(const Conversation& conversation) {
  return sizeof(Conversation) + std::min<std::size_t>(conversation.key_size, 64);
}

}  // namespace

Conversations::~Conversations() {
  while (!by_age_.empty()) destroy(by_age_.front());
}

void Conversations::destroy(Conversation& conversation) {
  const std::size_t bytes = sizeof(Conversation) + conversation.key_size;
  by_age_.remove(conversation);
  if (conversation.extras != nullptr) {
    std::destroy_at(conversation.extras);
    pool_.deallocate(conversation.extras, sizeof(Conversation::Extras));
  }
  std::destroy_at(&conversation);
  pool_.deallocate(&conversation, bytes);
}

Conversation& Conversations::add(Key key) {
  auto* bytes = static_cast<char*>(pool_.allocate(sizeof(Conversation) + key.text.size()));
  Conversation& conversation = *new (bytes) Conversation();
  conversation.key_size = key.text.size();
  std::ranges::copy(key.text, bytes + sizeof(Conversation));
  by_age_.push_back(conversation);
  table_.add(key.hash, conversation);
  prefetched_bytes_ = bytes_with_key(conversation);
  return conversation;
}

Conversation::Extras& Conversations::extras_of(Conversation& conversation) {
  if (conversation.extras != nullptr) return *conversation.extras;
  conversation.extras = new (pool_.allocate(sizeof(Conversation::Extras))) Conversation::Extras();
  conversation.extras->owner = &conversation;
  prefetched_bytes_ =
      bytes_with_key(conversation) + sizeof(Lifetime) + sizeof(Timers) + (3 * sizeof(void*));
  return *conversation.extras;
}

void Conversations::erase(Conversation& conversation) {
  table_.erase(hash(conversation.key()), conversation);
  destroy(conversation);
}

}  // namespace gtc::monitor

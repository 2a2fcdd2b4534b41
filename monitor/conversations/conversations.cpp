#include "monitor/conversations/conversations.h"

#include <algorithm>
#include <new>

namespace gtc::monitor {

Conversations::~Conversations() {
  while (!by_age_.empty()) destroy(by_age_.front());
}

void Conversations::destroy(Conversation& conversation) {
  const std::size_t bytes = sizeof(Conversation) + conversation.key_size;
  by_age_.remove(conversation);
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
  return conversation;
}

void Conversations::erase(Conversation& conversation) {
  table_.erase(hash(conversation.key()), conversation);
  destroy(conversation);
}

}  // namespace gtc::monitor

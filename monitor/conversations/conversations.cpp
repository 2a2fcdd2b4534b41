#include "monitor/conversations/conversations.h"

#include <algorithm>
#include <new>
#include <utility>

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
  if (++count_ > slots_.size() / 4 * 3) {
    for (const Slot slot : std::exchange(slots_, hash_slots(2 * slots_.size(), Slot()))) {
      if (slot.conversation != nullptr) place(slot);
    }
  }
  place({&conversation, key.hash});
  return conversation;
}

void Conversations::place(Slot slot) {
  std::size_t at = home(slot.hash);
  while (slots_[at].conversation != nullptr) at = home(at + 1);
  slots_[at] = slot;
}

void Conversations::erase(Conversation& conversation) {
  std::size_t gap = home(hash(conversation.key()));
  while (slots_[gap].conversation != &conversation) gap = home(gap + 1);
  // The entries that were pushed past the gap move back into it, so that no probe stops short.
  for (std::size_t at = home(gap + 1); slots_[at].conversation != nullptr; at = home(at + 1)) {
    if (home(at - slots_[at].hash) >= home(at - gap)) slots_[std::exchange(gap, at)] = slots_[at];
  }
  slots_[gap] = {};
  --count_;
  destroy(conversation);
}

}  // namespace gtc::monitor

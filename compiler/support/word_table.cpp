#include "compiler/support/word_table.h"

#include <array>

#include "compiler/support/memory.h"

namespace gtc {

void WordTable::rebuild(std::size_t slot_count) {
  assert((slot_count & (slot_count - 1)) == 0 && "a mask can select a slot");
  assert(size_ < slot_count && "a probe always ends at a vacant slot");
  freeze();
  slots_ = hash_slots(slot_count, vacant);
  mask_ = static_cast<Slot>(slot_count - 1);
  capacity_ = slot_count / 3 * 2;
  if (width_ != any_width) {
    reserve_large(words_, (capacity_ + 1) * width_);
    words_.resize_for_overwrite((capacity_ + 1) * width_);
  }

  std::array<Hash, 64> hashes{};
  for (std::size_t first = 0; first < size_; first += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), size_ - first);
    for (std::size_t i = 0; i < count; ++i) prefetch(hashes[i] = hash((*this)[first + i]));
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t at = hashes[i] & mask_;
      while (slots_[at] != vacant) at = (at + 1) & mask_;
      slots_[at] = (hashes[i] & ~mask_) | static_cast<Slot>(first + i);
    }
  }
}

}  // namespace gtc

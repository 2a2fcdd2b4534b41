#include "compiler/support/word_table.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gtc {

WordTable::WordTable(std::size_t width, std::size_t expected_keys)
    : width_(width),
      slots_(std::bit_ceil(std::max<std::size_t>(2 * expected_keys, 16))),
      mask_(slots_.size() - 1) {}

std::uint32_t WordTable::insert(std::size_t at, Words key, Hash hash) {
  slots_[at] = {hash, size_};
  for (const Word word : key) words_.push_back(word);
  if (width_ == any_width) starts_.push_back(static_cast<std::uint32_t>(words_.size()));
  if (++size_ > slots_.size() / 2) grow();
  return size_ - 1;
}

void WordTable::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  mask_ = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.number == vacant) continue;
    std::size_t at = slot.hash & mask_;
    while (slots_[at].number != vacant) at = (at + 1) & mask_;
    slots_[at] = slot;
  }
}

}  // namespace gtc

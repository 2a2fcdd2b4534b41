// For arrays that are much larger than the processor's caches.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace gtc {

/// Probes go all over a hash table, and with small pages most would miss the TLB as well as the
/// cache. So this asks for huge ones.
template <class Slot>
std::vector<Slot> hash_slots(std::size_t count, Slot vacant) {
  std::vector<Slot> slots;
  slots.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* start = slots.data();
  std::size_t bytes = count * sizeof(Slot);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes - (bytes % huge_page), MADV_HUGEPAGE);
#endif
  slots.resize(count, vacant);
  return slots;
}

}  // namespace gtc

// For data that is much larger than the processor's caches, and is read at random.
#pragma once

#include <llvm/Support/Allocator.h>

#include <array>
#include <cstddef>
#include <vector>

namespace gtc {

/// With small pages, most such reads would miss the TLB as well as the cache. This is only advice,
/// and must come before the memory is first used.
void prefer_huge_pages(void* start, std::size_t bytes);

template <class Slot>
std::vector<Slot> hash_slots(std::size_t count, Slot vacant) {
  std::vector<Slot> slots;
  slots.reserve(count);
  prefer_huge_pages(slots.data(), count * sizeof(Slot));
  slots.resize(count, vacant);
  return slots;
}

struct HugeSlabs : llvm::MallocAllocator {
  // NOLINTNEXTLINE(readability-identifier-naming): BumpPtrAllocator chooses this name
  void* Allocate(std::size_t bytes, std::size_t alignment);
};

/// For what is never freed. Each slab is twice the size of the last.
using Arena = llvm::BumpPtrAllocatorImpl<HugeSlabs, 4096, 4096, 1>;

/// Memory for millions of small objects, aligned to 8 bytes. What is freed serves again for objects
/// of its size.
class Pool {
 public:
  void* allocate(std::size_t bytes);
  void deallocate(void* object, std::size_t bytes);

 private:
  static constexpr std::size_t unit = 8;
  /// Larger objects are left to the heap.
  static constexpr std::size_t most_units = 32;

  Arena fresh_;
  /// For each size, a list through the first bytes of its objects.
  std::array<void*, most_units + 1> freed_{};
};

}  // namespace gtc

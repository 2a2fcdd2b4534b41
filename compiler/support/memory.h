// Allocation for data that is much larger than the processor's caches and is read at random.
#pragma once

#include <llvm/Support/Allocator.h>

#include <array>
#include <cstddef>
#include <vector>

namespace gtc {

/// Advises the kernel to use huge pages, since with small pages most random reads would miss the
/// TLB as well as the cache. Call it before the memory is first touched.
void prefer_huge_pages(void* start, std::size_t bytes);

/// The same for a block from malloc that is to grow by realloc, if it is large. The advice covers
/// all its pages, since the kernel cannot remap a block whose parts have different advice.
void prefer_huge_pages_for_block(void* block, std::size_t bytes);

/// Makes room for `size` items in a LargeVector, on huge pages where possible. Page faults would
/// otherwise take a third of the time that it takes to fill it.
template <class Vector>
void reserve_large(Vector& vector, std::size_t size) {
  if (size <= vector.capacity()) return;
  vector.reserve(size);
  prefer_huge_pages_for_block(vector.data(), vector.capacity_in_bytes());
}

/// The slots of an empty hash table, on huge pages where possible.
template <class Slot>
std::vector<Slot> hash_slots(std::size_t count, Slot vacant) {
  std::vector<Slot> slots;
  slots.reserve(count);
  prefer_huge_pages(slots.data(), count * sizeof(Slot));
  slots.resize(count, vacant);
  return slots;
}

/// Supplies an Arena with slabs on huge pages.
struct HugeSlabs : llvm::MallocAllocator {
  // NOLINTNEXTLINE(readability-identifier-naming): BumpPtrAllocator chooses this name
  void* Allocate(std::size_t bytes, std::size_t alignment);
};

/// A bump allocator, for objects that are never freed one by one. Each slab is twice the size of
/// the last.
using Arena = llvm::BumpPtrAllocatorImpl<HugeSlabs, 4096, 4096, 1>;

/// An allocator for millions of small objects, aligned to 8 bytes. Freed memory is reused for
/// objects of the same size.
class Pool {
 public:
  void* allocate(std::size_t bytes);
  void deallocate(void* object, std::size_t bytes);

 private:
  static constexpr std::size_t unit = 8;
  /// Larger objects are left to the heap.
  static constexpr std::size_t most_units = 32;

  Arena fresh_;
  /// A free list for each size, linked through the first bytes of the objects.
  std::array<void*, most_units + 1> freed_{};
};

}  // namespace gtc

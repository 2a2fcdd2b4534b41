#include "compiler/support/memory.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Process.h>
#include <sys/mman.h>

#include <memory>
#include <new>
#include <utility>

namespace gtc {
namespace {

[[maybe_unused]] constexpr std::size_t huge_page = std::size_t{2} << 20U;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes - (bytes % huge_page), MADV_HUGEPAGE);
#endif
}

void prefer_huge_pages_for_block([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < 4 * huge_page) return;
  const std::size_t before =
      reinterpret_cast<std::uintptr_t>(block) % llvm::sys::Process::getPageSizeEstimate();
  madvise(static_cast<char*>(block) - before, before + bytes + sizeof(std::size_t), MADV_HUGEPAGE);
#endif
}

void* HugeSlabs::Allocate(std::size_t bytes, std::size_t alignment) {
  void* slab = MallocAllocator::Allocate(bytes, alignment);
  prefer_huge_pages(slab, bytes);
  return slab;
}

void* Pool::allocate(std::size_t bytes) {
  const std::size_t units = llvm::divideCeil(bytes, unit);
  if (units > most_units) return ::operator new(bytes);
  if (freed_[units] == nullptr) return fresh_.Allocate(units * unit, unit);
  __asan_unpoison_memory_region(freed_[units], units * unit);
  void* next = *static_cast<void**>(freed_[units]);
  return std::exchange(freed_[units], next);
}

void Pool::deallocate(void* object, std::size_t bytes) {
  const std::size_t units = llvm::divideCeil(bytes, unit);
  if (units > most_units) {
    ::operator delete(object);
    return;
  }
  new (object) void*(std::exchange(freed_[units], object));
  __asan_poison_memory_region(object, units * unit);
}

}  // namespace gtc

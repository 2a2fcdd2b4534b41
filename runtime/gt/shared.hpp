// A pointer of one word to an object that states share until one of them changes it.
#ifndef GT_V2_SHARED_HPP
#define GT_V2_SHARED_HPP

#include <atomic>
#include <cstddef>
#include <utility>

namespace gt {
inline namespace v2 {
namespace detail {

/// `Object` has a member `std::atomic<std::size_t> owners`, which starts at 1. The owners may be on
/// different threads.
template <class Object>
class Shared {
 public:
  Shared() = default;
  /// Takes over a new object.
  explicit Shared(Object* object) : object_(object) {}

  Shared(const Shared& other) : object_(other.object_) {
    if (object_ != nullptr) object_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Shared(Shared&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Shared() {
    if (object_ != nullptr) release(object_);
  }

  Object* get() const { return object_; }
  Object* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool has_one_owner() const { return object_->owners.load(std::memory_order_acquire) == 1; }

 private:
  [[gnu::noinline]] static void release(Object* object) {
    if (object->owners.load(std::memory_order_acquire) == 1 ||
        object->owners.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete object;
  }

  Object* object_ = nullptr;
};

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif

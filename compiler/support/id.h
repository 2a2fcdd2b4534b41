// Typed indices. An id is an `enum class : std::uint32_t`, so that a state's index cannot be passed
// where a message's is meant.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace gtc {

template <class T>
concept Id = std::is_enum_v<T> && std::is_same_v<std::underlying_type_t<T>, std::uint32_t>;

template <Id I>
constexpr std::uint32_t index(I id) {
  return static_cast<std::uint32_t>(id);
}

template <Id I>
constexpr I id_at(std::size_t position) {
  return static_cast<I>(position);
}

/// The first `count` ids, for a range-based `for`.
template <Id I>
class IdRange {
 public:
  struct Iterator {
    std::size_t position;

    I operator*() const { return id_at<I>(position); }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(std::size_t count) : count_(count) {}

  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

  /// Whether `test` holds for some id. The iterator is too plain for the standard algorithms.
  template <class Test>
  bool any(Test test) const {
    std::size_t position = 0;
    while (position < count_ && !test(id_at<I>(position))) ++position;
    return position < count_;
  }

 private:
  std::size_t count_;
};

/// A vector that only ids of type `I` can index.
template <Id I, class T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t size, const T& value = T{}) : items_(size, value) {}

  I add(T item) {
    items_.push_back(std::move(item));
    return id_at<I>(items_.size() - 1);
  }

  decltype(auto) operator[](I id) { return items_[index(id)]; }
  decltype(auto) operator[](I id) const { return items_[index(id)]; }

  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  IdRange<I> ids() const { return IdRange<I>(items_.size()); }

  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace gtc

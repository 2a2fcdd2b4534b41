// The edges of an automaton, and the packed form in which it keeps them.
#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>

#include "compiler/support/id.h"

namespace gtc {

enum class StateId : std::uint32_t {};
enum class LabelId : std::uint32_t {};

struct Edge {
  LabelId label;
  StateId target;

  auto operator<=>(const Edge&) const = default;
};

/// How edges lie in words of 32 bits. They are most of the memory that a check needs, so a label
/// and a target share one word where they fit, as they do up to millions of states. Otherwise each
/// has its own.
class EdgeFormat {
 public:
  EdgeFormat() = default;
  /// The smallest format for labels and targets in which only these bits are set.
  EdgeFormat(std::uint32_t label_bits, std::uint32_t target_bits) {
    const auto width = static_cast<std::uint8_t>(std::bit_width(label_bits));
    is_wide_ = width > std::countl_zero(target_bits | 1U);
    shift_ = is_wide_ ? 0 : width;
    label_mask_ = is_wide_ ? ~0U : (1U << width) - 1;
  }

  bool operator==(const EdgeFormat&) const = default;

  std::size_t words() const { return is_wide_ ? 2 : 1; }

  Edge read(const std::uint32_t* at) const {
    return {LabelId{at[0] & label_mask_}, StateId{at[words() - 1] >> shift_}};
  }
  void write(std::uint32_t* at, Edge edge) const {
    at[0] = index(edge.label) | (is_wide_ ? 0 : index(edge.target) << shift_);
    if (is_wide_) at[1] = index(edge.target);
  }

 private:
  std::uint32_t label_mask_ = 0;
  std::uint8_t shift_ = 0;
  bool is_wide_ = false;
};

/// Unpacks edges as it goes, and so gives them by value.
class EdgeIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Edge;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Edge;

  EdgeIterator() = default;
  EdgeIterator(const std::uint32_t* at, EdgeFormat format) : at_(at), format_(format) {}

  Edge operator*() const { return format_.read(at_); }
  Edge operator[](difference_type n) const { return *(*this + n); }

  EdgeIterator& operator+=(difference_type n) {
    at_ += n * static_cast<difference_type>(format_.words());
    return *this;
  }
  EdgeIterator& operator-=(difference_type n) { return *this += -n; }
  EdgeIterator& operator++() { return *this += 1; }
  EdgeIterator& operator--() { return *this -= 1; }
  EdgeIterator operator++(int) { return ++*this - 1; }
  EdgeIterator operator--(int) { return --*this + 1; }
  friend EdgeIterator operator+(EdgeIterator at, difference_type n) { return at += n; }
  friend EdgeIterator operator+(difference_type n, EdgeIterator at) { return at += n; }
  friend EdgeIterator operator-(EdgeIterator at, difference_type n) { return at -= n; }
  difference_type operator-(EdgeIterator other) const {
    return (at_ - other.at_) >> (format_.words() - 1);
  }

  bool operator==(EdgeIterator other) const { return at_ == other.at_; }
  auto operator<=>(EdgeIterator other) const { return at_ <=> other.at_; }

 private:
  const std::uint32_t* at_ = nullptr;
  EdgeFormat format_;
};

/// Some edges in a row.
using Edges = std::ranges::subrange<EdgeIterator>;

}  // namespace gtc

// Fields of bits in an array of words. A field may lie across words.
#pragma once

#include <cstdint>

#include "compiler/support/word_table.h"

namespace gtc {

inline constexpr std::uint32_t word_bits = 64;

/// `count` is below 64.
constexpr Word low_bits(std::uint32_t count) { return (Word{1} << count) - 1; }

/// `count` is at most 32.
inline std::uint32_t read_bits(const Word* words, std::uint32_t offset, std::uint32_t count) {
  const std::uint32_t shift = offset % word_bits;
  Word bits = words[offset / word_bits] >> shift;
  if (shift + count > word_bits) bits |= words[(offset / word_bits) + 1] << (word_bits - shift);
  return static_cast<std::uint32_t>(bits & low_bits(count));
}

/// Sets a field of any width to `value`, which must fit in it.
inline void write_bits(Word* words, std::uint32_t offset, std::uint32_t count, Word value) {
  words += offset / word_bits;
  std::uint32_t shift = offset % word_bits;
  for (; shift + count >= word_bits; shift = 0) {
    *words = (*words & low_bits(shift)) | (value << shift);
    ++words;
    value = shift == 0 ? 0 : value >> (word_bits - shift);
    count -= word_bits - shift;
    if (count == 0) return;
  }
  *words = (*words & ~(low_bits(count) << shift)) | (value << shift);
}

}  // namespace gtc

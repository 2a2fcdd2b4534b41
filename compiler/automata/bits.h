// Reads and writes fields of bits in an array of words. A field may span several words.
//
// Most protocols' states fit in one word. Code that is generic in a span's extent is compiled a
// second time for them, and the state then stays in a register.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>

#include "compiler/support/word_table.h"

namespace gtc {

inline constexpr std::uint32_t word_bits = 64;

/// A mask of the lowest `count` bits. `count` must be below 64.
constexpr Word low_bits(std::uint32_t count) { return (Word{1} << count) - 1; }

template <class W, std::size_t extent>
W& word_at(std::span<W, extent> words, std::uint32_t position) {
  return words[extent == 1 ? 0 : position];
}

/// The field of `count` bits at `offset`. `count` must be at most 32.
template <class W, std::size_t extent>
std::uint32_t read_bits(std::span<W, extent> words, std::uint32_t offset, std::uint32_t count) {
  const std::uint32_t shift = offset % word_bits;
  Word bits = word_at(words, offset / word_bits) >> shift;
  if (extent != 1 && shift + count > word_bits) {
    bits |= word_at(words, (offset / word_bits) + 1) << (word_bits - shift);
  }
  return static_cast<std::uint32_t>(bits & low_bits(count));
}

/// Sets a field of any width but 0 to `value`, which must fit in it.
template <std::size_t extent>
void write_bits(std::span<Word, extent> words, std::uint32_t offset, std::uint32_t count,
                Word value) {
  assert(count > 0 && offset + count <= words.size() * word_bits && "the field is in the words");
  assert((count >= word_bits || (value >> count) == 0) && "the value fits in the field");
  std::uint32_t position = offset / word_bits;
  std::uint32_t shift = offset % word_bits;
  for (; extent != 1 && shift + count > word_bits; shift = 0) {
    Word& word = word_at(words, position++);
    word = (word & low_bits(shift)) | (value << shift);
    value = shift == 0 ? 0 : value >> (word_bits - shift);
    count -= word_bits - shift;
  }
  Word& last = word_at(words, position);
  last = (last & ~((~Word{0} >> (word_bits - count)) << shift)) | (value << shift);
}

}  // namespace gtc

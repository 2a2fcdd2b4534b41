// Searches text for one of a few bytes, 32 at a time. `memchr` can look for only one, and a call to
// it costs more than searching a short field does.
#pragma once

#include <llvm/Support/Endian.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace gtc::monitor {

/// Comparing these with a `char` sets all the bits of each byte for which the comparison holds.
/// Those that are not ASCII are negative.
using Bytes = signed char __attribute__((vector_size(16)));

inline Bytes bytes_at(const char* text) {
  Bytes some;
  std::memcpy(&some, text, sizeof some);
  return some;
}

/// A bit for each byte of the result of a comparison.
inline std::uint32_t bits_of(Bytes matches) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(matches)));
#else
  const auto bytes = std::bit_cast<std::array<char, sizeof(Bytes)> >(matches);
  const auto bits_at = [](const char* at) {
    const std::uint64_t lowest = llvm::support::endian::read64le(at) & 0x0101010101010101;
    return static_cast<std::uint32_t>((lowest * 0x0102040810204080) >> 56U);
  };
  return bits_at(bytes.data()) | (bits_at(&bytes[8]) << 8U);
#endif
}

/// The first byte from `at` on that passes `test`, which compares Bytes, or else `end`. It may read
/// 31 bytes past `end`, for which `Input::padding` leaves room.
template <class Test>
[[gnu::always_inline]] inline const char* find_byte(const char* at, const char* end, Test test) {
  for (; at < end; at += 2 * sizeof(Bytes)) {
    const std::uint32_t found = bits_of(test(bytes_at(at))) |
                                (bits_of(test(bytes_at(at + sizeof(Bytes)))) << sizeof(Bytes));
    if (found != 0) return std::min(at + std::countr_zero(found), end);
  }
  return end;
}

inline const char* find_byte(const char* at, const char* end, char wanted) {
  return find_byte(at, end, [=](Bytes some) { return some == static_cast<signed char>(wanted); });
}

}  // namespace gtc::monitor

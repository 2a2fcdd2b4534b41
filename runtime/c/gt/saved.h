// Saved states, which have the same bytes as those of a table monitor in C++. A number takes eight
// little-endian bytes. A string is its size, and then its bytes, padded to its capacity.
#ifndef GT_V2_SAVED_H
#define GT_V2_SAVED_H

#include "gt/actions.h"

// Each of these four moves `*at` past what it writes or reads.

static inline void gt_save_word(uint8_t** at, uint64_t word) {
  for (int i = 0; i < 8; ++i, word >>= 8U) *(*at)++ = (uint8_t)word;
}

static inline void gt_save_text(uint8_t** at, gt_text text, size_t capacity) {
  gt_save_word(at, text.size);
  for (size_t i = 0; i < capacity; ++i) *(*at)++ = i < text.size ? (uint8_t)text.data[i] : 0;
}

static inline uint64_t gt_load_word(const uint8_t** at) {
  uint64_t word = 0;
  for (int i = 7; i >= 0; --i) word = (word << 8U) | (*at)[i];
  *at += 8;
  return word;
}

/// Clears `is_valid` if the string is longer than its capacity.
static inline gt_text gt_load_text(const uint8_t** at, size_t capacity, bool* is_valid) {
  const uint64_t size = gt_load_word(at);
  const char* bytes = (const char*)*at;
  *at += capacity;
  if (size > capacity) *is_valid = false;
  return gt_bytes(bytes, size > capacity ? 0 : (size_t)size);
}

/// The 64-bit FNV-1a hash of all but the bytes 16 to 23, in which format 4 keeps it.
static inline uint64_t gt_checksum(const uint8_t* saved, size_t size) {
  uint64_t hash = UINT64_C(0xCBF29CE484222325);
  for (size_t at = 0; at < size; ++at) {
    if (at < 16 || at >= 24) hash = (hash ^ saved[at]) * UINT64_C(0x100000001B3);
  }
  return hash;
}

#endif

// Reads and compares the parts of an event. It calls no function of the C library.
#ifndef GT_V2_VALUES_H
#define GT_V2_VALUES_H

#include "gt/event.h"

// Inlining lets a compiler fold a protocol's constants into the code. Where it does not optimise
// for speed, that would only cost time and space.
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define GT_HOT static inline __attribute__((always_inline))
#else
#define GT_HOT static inline
#endif

/// Below, at or above 0, by the first bytes that differ.
static inline int gt_compare_texts(gt_text a, gt_text b) {
  for (size_t at = 0; at < a.size && at < b.size; ++at) {
    if (a.data[at] != b.data[at]) return (unsigned char)a.data[at] - (unsigned char)b.data[at];
  }
  return (a.size > b.size) - (a.size < b.size);
}

/// Four bytes as a little-endian number. Compilers make one load of this.
GT_HOT uint32_t gt_four_bytes(const char* at) {
  const unsigned char* bytes = (const unsigned char*)at;
  return bytes[0] | (uint32_t)bytes[1] << 8U | (uint32_t)bytes[2] << 16U |
         (uint32_t)bytes[3] << 24U;
}

GT_HOT bool gt_starts_with(gt_text text, gt_text prefix) {
  size_t at = 0;
  if (text.size < prefix.size) return false;
  for (; sizeof(void*) >= 8 && at + 4 <= prefix.size; at += 4) {
    if (gt_four_bytes(text.data + at) != gt_four_bytes(prefix.data + at)) return false;
  }
  while (at < prefix.size && text.data[at] == prefix.data[at]) ++at;
  return at == prefix.size;
}

GT_HOT bool gt_same_texts(gt_text a, gt_text b) { return a.size == b.size && gt_starts_with(a, b); }

// A value of another type reads as 0, or as an empty text.

static inline int64_t gt_as_integer(const gt_value* value) {
  return value->type == GT_INTEGER || value->type == GT_BOOLEAN ? value->as.integer : 0;
}
static inline double gt_as_floating(const gt_value* value) {
  if (value->type == GT_FLOATING) return value->as.floating;
  return value->type == GT_INTEGER ? (double)value->as.integer : 0;
}
static inline gt_text gt_as_string(const gt_value* value) {
  return value->type == GT_STRING ? value->as.string : gt_bytes("", 0);
}

/// The value of the event's first field of this name, which is absent if there is none.
GT_HOT const gt_value* gt_field_of(const gt_event* event, gt_text name) {
  static const gt_value absent = {GT_ABSENT, {0}};
  for (size_t at = 0; at < event->field_count; ++at) {
    if (gt_same_texts(event->fields[at].name, name)) return &event->fields[at].value;
  }
  return &absent;
}

/// An event's one receiver, or an empty name if it has none or several.
static inline gt_text gt_only_receiver(const gt_event* event) {
  gt_text only = event->to;
  for (size_t at = 0; at < event->receiver_count; ++at) {
    const gt_text each = event->receivers[at];
    if (each.size == 0) continue;
    if (only.size != 0 && !gt_same_texts(each, only)) return gt_bytes("", 0);
    only = each;
  }
  return only;
}

#endif

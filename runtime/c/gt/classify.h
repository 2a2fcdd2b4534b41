// What all classifiers share. They follow the decision diagram that a header in C++ follows: see
// Note [Constants] and Note [Shortcuts] in gtc's source.
#ifndef GT_V2_CLASSIFY_H
#define GT_V2_CLASSIFY_H

#include "gt/values.h"

/// The part of an event that a test reads, and what a case asks of its value.
enum { GT_LABEL, GT_SENDER, GT_RECEIVER, GT_PERFORMATIVE, GT_FIELD };
enum { GT_EQUAL, GT_PREFIX, GT_TYPE, GT_ITEMS };

/// The first numbers of constants.
enum { GT_ABSENT_VALUE, GT_FALSE_VALUE, GT_TRUE_VALUE, GT_EMPTY_NAME };
#define GT_NO_CONSTANT UINT32_MAX

/// A name's first and last eight bytes, and its size. Names of up to 16 bytes are equal if their
/// keys are.
typedef struct gt_name_key {
  uint64_t head;
  uint64_t tail;
  uint64_t size;
} gt_name_key;

/// The names that are usual with a label, and the node to which they lead. A mask is all ones if
/// the event must have that name, and otherwise 0.
typedef struct gt_shortcut {
  gt_name_key label;
  gt_name_key from;
  gt_name_key to;
  int32_t from_mask;
  int32_t to_mask;
  uint32_t constant;
  uint32_t next;
} gt_shortcut;

GT_HOT gt_name_key gt_key_of(gt_text name) {
  gt_name_key key = {0, 0, name.size};
  if (name.size >= 4) {
    const char* last = name.data + (name.size - 4);
    const size_t inner = name.size >= 8 ? 4 : 0;
    key.head = gt_four_bytes(name.data) | (uint64_t)gt_four_bytes(name.data + inner) << 32U;
    key.tail = gt_four_bytes(last - inner) | (uint64_t)gt_four_bytes(last) << 32U;
  } else if (name.size > 0) {
    const unsigned char* bytes = (const unsigned char*)name.data;
    key.head = bytes[0] | (uint64_t)bytes[name.size / 2] << 8U;
    key.tail = bytes[name.size - 1];
  }
  return key;
}

GT_HOT uint64_t gt_differences(gt_name_key a, const gt_name_key* b) {
  return (a.head ^ b->head) | (a.tail ^ b->tail) | (a.size ^ b->size);
}

static inline uint32_t gt_hash_name(gt_text name, uint32_t seed) {
  uint32_t hash = 0;
  for (size_t at = 0; at < name.size; ++at) hash = (hash * 33) + (unsigned char)name.data[at];
  return hash * seed;
}

/// The least of the event's receivers that is greater than `last`, or an empty name.
static inline gt_text gt_next_receiver(const gt_event* event, gt_text last) {
  gt_text least = gt_bytes("", 0);
  for (size_t at = 0; at <= event->receiver_count; ++at) {
    const gt_text each = at < event->receiver_count ? event->receivers[at] : event->to;
    if (gt_compare_texts(each, last) > 0 && (least.size == 0 || gt_compare_texts(each, least) < 0))
      least = each;
  }
  return least;
}

/// An integer is also a floating number.
static inline bool gt_has_type(const gt_value* value, gt_type type) {
  return value->type == type || (value->type == GT_INTEGER && type == GT_FLOATING);
}

/// Whether `value` is an array whose items all have this type. No item has the type GT_ABSENT.
static inline bool gt_is_array_of(const gt_value* value, gt_type type) {
  if (value->type != GT_ARRAY) return false;
  for (size_t at = 0; at < value->as.array.size; ++at) {
    if (type == GT_ABSENT || !gt_has_type(&value->as.array.items[at], type)) return false;
  }
  return true;
}

#endif

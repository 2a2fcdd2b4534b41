// What all collections share, and the arrays of an event as collections. Rows and items are
// numbered from 1. Number 0 stands for none, and reads as zeros.
#ifndef GT_V2_COLLECTIONS_H
#define GT_V2_COLLECTIONS_H

#include "gt/actions.h"

static inline uint64_t gt_hash_word(uint64_t hash, uint64_t word) {
  return ((hash ^ (hash >> 32U)) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

static inline uint64_t gt_hash_text(uint64_t hash, gt_text text) {
  size_t at = 0;
  hash = gt_hash_word(hash, text.size);
  for (; at + 4 <= text.size; at += 4) hash = gt_hash_word(hash, gt_four_bytes(text.data + at));
  for (; at < text.size; ++at) hash = gt_hash_word(hash, (unsigned char)text.data[at]);
  return hash;
}

/// Adding 0 turns -0 into 0, so that equal numbers have equal words.
static inline uint64_t gt_key_word(double number) { return gt_word_of(number + 0.0); }

/// An array that an event carries, or its receivers. Those are `count` names and `one_more`.
typedef struct gt_items {
  const gt_value* values;
  const gt_text* names;
  uint32_t count;
  gt_text one_more;
  bool is_sorted;
} gt_items;

static inline uint32_t gt_last_item(const gt_items* items) {
  return items->count + (items->one_more.size != 0 ? 1 : 0);
}

static inline gt_value gt_item(const gt_items* items, uint32_t at) {
  if (at == 0) return gt_absent();
  if (at > items->count) return gt_string(items->one_more);
  return items->values != NULL ? items->values[at - 1] : gt_string(items->names[at - 1]);
}

// An item as a value of one type.

static inline int64_t gt_integer_item(const gt_items* items, uint32_t at) {
  const gt_value item = gt_item(items, at);
  return gt_as_integer(&item);
}
static inline double gt_floating_item(const gt_items* items, uint32_t at) {
  const gt_value item = gt_item(items, at);
  return gt_as_floating(&item) + 0.0;
}
static inline gt_text gt_string_item(const gt_items* items, uint32_t at) {
  const gt_value item = gt_item(items, at);
  return gt_as_string(&item);
}

/// Compares two items or keys that are read as this type.
GT_HOT int gt_compare_as(gt_type type, gt_value a, gt_value b) {
  if (type == GT_STRING) return gt_compare_texts(gt_as_string(&a), gt_as_string(&b));
  if (type != GT_FLOATING)
    return (gt_as_integer(&a) > gt_as_integer(&b)) - (gt_as_integer(&a) < gt_as_integer(&b));
  if (gt_key_word(gt_as_floating(&a)) == gt_key_word(gt_as_floating(&b))) return 0;
  return gt_as_floating(&a) < gt_as_floating(&b) ? -1 : 1;
}

/// Returns `items`, having noted whether they are sorted.
static inline gt_items gt_with_order(gt_items items) {
  items.is_sorted = true;
  for (uint32_t at = 1; at < gt_last_item(&items) && items.is_sorted; ++at) {
    const gt_value a = gt_item(&items, at);
    const gt_value b = gt_item(&items, at + 1);
    items.is_sorted = a.type == b.type && gt_compare_as(a.type, a, b) <= 0;
  }
  return items;
}

static inline gt_items gt_items_of(const gt_value* value) {
  if (value->type != GT_ARRAY) return (gt_items){.count = 0};
  return gt_with_order(
      (gt_items){.values = value->as.array.items, .count = (uint32_t)value->as.array.size});
}

static inline gt_items gt_receivers_of(const gt_event* event) {
  return gt_with_order((gt_items){
      .names = event->receivers, .count = (uint32_t)event->receiver_count, .one_more = event->to});
}

/// The item after `at`, in the array's order. An empty name is no receiver.
static inline uint32_t gt_next_item(const gt_items* items, uint32_t at) {
  while (items->values == NULL && at < items->count && items->names[at].size == 0) ++at;
  return at < gt_last_item(items) ? at + 1 : 0;
}

static inline uint32_t gt_find_item(const gt_items* items, gt_type type, gt_value wanted) {
  uint32_t at = gt_next_item(items, 0);
  while (at != 0 && gt_compare_as(type, gt_item(items, at), wanted) != 0)
    at = gt_next_item(items, at);
  return at;
}

// An array that is read as a set may repeat its items, and there is no room to sort them in. So
// the rest take quadratic time over an array, unless it is sorted already.

static inline bool gt_is_repeat(const gt_items* items, gt_type type, uint32_t at) {
  if (!items->is_sorted) return gt_find_item(items, type, gt_item(items, at)) != at;
  return at > 1 && gt_compare_as(type, gt_item(items, at - 1), gt_item(items, at)) == 0;
}

static inline uint32_t gt_set_size(const gt_items* items, gt_type type) {
  uint32_t size = 0;
  for (uint32_t at = 0; (at = gt_next_item(items, at)) != 0;)
    size += gt_is_repeat(items, type, at) ? 0 : 1;
  return size;
}

/// The least item that is greater than the one at `last`, or the least of all if that is 0.
static inline uint32_t gt_next_in_set(const gt_items* items, gt_type type, uint32_t last) {
  uint32_t least = 0;
  for (uint32_t at = items->is_sorted ? last : 0; (at = gt_next_item(items, at)) != 0;) {
    const gt_value item = gt_item(items, at);
    if (last != 0 && gt_compare_as(type, gt_item(items, last), item) >= 0) continue;
    if (items->is_sorted) return at;
    if (least == 0 || gt_compare_as(type, item, gt_item(items, least)) < 0) least = at;
  }
  return least;
}

#endif

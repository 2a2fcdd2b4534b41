// Support for conditions and effects. An *action* is a condition, and the effects that follow if it
// holds.
#ifndef GT_V2_ACTIONS_H
#define GT_V2_ACTIONS_H

#include <float.h>

#include "gt/values.h"

/// What has become of a step, from worst to best. Of several ways to take an event, the best
/// counts.
typedef enum gt_result {
  GT_NO_TRANSITION,
  /// The condition does not hold.
  GT_REFUSED,
  /// The guard holds, but the rest of the action reads an event, and only a symbol was given.
  GT_NEEDS_EVENT,
  GT_OUT_OF_RANGE,
  GT_DONE
} gt_result;

static inline gt_reason gt_reason_of(gt_result result) {
  if (result == GT_DONE) return GT_ACCEPTED;
  if (result == GT_NO_TRANSITION) return GT_UNEXPECTED;
  return result == GT_OUT_OF_RANGE ? GT_OVERFLOW : GT_CONDITION;
}

/// Notes a result in `best`, and returns whether it is GT_DONE.
static inline bool gt_is_done(gt_result* best, gt_result result) {
  if (result > *best) *best = result;
  return result == GT_DONE;
}

static inline gt_result gt_unless(bool overflowed, gt_result result) {
  return overflowed ? GT_OUT_OF_RANGE : result;
}

// This arithmetic notes an overflow and carries on, so that a condition can be one expression.

static inline int64_t gt_add(bool* overflowed, int64_t a, int64_t b) {
  if (b < 0 ? a >= INT64_MIN - b : a <= INT64_MAX - b) return a + b;
  *overflowed = true;
  return 0;
}

static inline int64_t gt_subtract(bool* overflowed, int64_t a, int64_t b) {
  if (b < 0 ? a <= INT64_MAX + b : a >= INT64_MIN + b) return a - b;
  *overflowed = true;
  return 0;
}

/// It is quickest if `b` is the constant.
static inline int64_t gt_multiply(bool* overflowed, int64_t a, int64_t b) {
  if (b == -1) return gt_subtract(overflowed, 0, a);
  if (b == 0 ||
      (b > 0 ? a >= INT64_MIN / b && a <= INT64_MAX / b : a <= INT64_MIN / b && a >= INT64_MAX / b))
    return a * b;
  *overflowed = true;
  return 0;
}

/// An infinity or a NaN counts as an overflow.
static inline double gt_finite(bool* overflowed, double number) {
  if (number >= -DBL_MAX && number <= DBL_MAX) return number;
  *overflowed = true;
  return 0;
}

/// `a - b`, for comparing two sums of which one has `now`. A difference that is no more than the
/// rounding of `now` counts as none.
static inline double gt_time_difference(double a, double b, double now) {
  const double rounding = (now < 0 ? -now : now) * DBL_EPSILON;
  return a - b > rounding || b - a > rounding ? a - b : 0;
}

/// An entry of a constant table, or 0 if there is none: a restored state may hold any number.
static inline int64_t gt_entry_of(const int64_t* entries, size_t count, int64_t position) {
  return (uint64_t)position < count ? entries[position] : 0;
}

/// Copies as much of `text` as fits, and returns that size.
static inline size_t gt_copy_text(char* bytes, size_t capacity, gt_text text) {
  size_t size = 0;
  for (; size < text.size && size < capacity; ++size) bytes[size] = text.data[size];
  return size;
}

static inline void gt_zero(void* object, size_t size) {
  for (size_t at = 0; at < size; ++at) ((unsigned char*)object)[at] = 0;
}

typedef union gt_double_bits {
  double number;
  uint64_t word;
} gt_double_bits;

static inline uint64_t gt_word_of(double number) { return (gt_double_bits){.number = number}.word; }
static inline double gt_double_of(uint64_t word) { return (gt_double_bits){.word = word}.number; }

#endif

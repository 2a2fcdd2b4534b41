// The events that a monitor in C is given, and the reasons that it returns. This is also C++.
#ifndef GT_V2_EVENT_H
#define GT_V2_EVENT_H
// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming)

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Bytes that need not end in a zero. It does not own them.
typedef struct gt_text {
  const char* data;
  size_t size;
} gt_text;

static inline gt_text gt_bytes(const char* data, size_t size) {
  const gt_text text = {data, size};
  return text;
}

/// The text before the first zero byte.
static inline gt_text gt_text_of(const char* string) {
  size_t size = 0;
  while (string[size] != '\0') ++size;
  return gt_bytes(string, size);
}

typedef enum gt_type {
  GT_ABSENT,
  GT_BOOLEAN,
  GT_INTEGER,
  GT_FLOATING,
  GT_STRING,
  GT_ARRAY
} gt_type;

/// The value of a field. Make it with one of the functions below.
typedef struct gt_value {
  gt_type type;
  union {
    /// A boolean is 0 or 1 here.
    int64_t integer;
    double floating;
    gt_text string;
    struct {
      const struct gt_value* items;
      size_t size;
    } array;
  } as;
} gt_value;

static inline gt_value gt_absent(void) {
  const gt_value value = {GT_ABSENT, {0}};
  return value;
}

static inline gt_value gt_boolean(bool truth) {
  const gt_value value = {GT_BOOLEAN, {truth ? 1 : 0}};
  return value;
}

static inline gt_value gt_integer(int64_t number) {
  const gt_value value = {GT_INTEGER, {number}};
  return value;
}

/// A number is an integer if it is whole and fits in 64 bits, however it is written: 3.0 is 3.
static inline gt_value gt_floating(double number) {
  const double limit = 9223372036854775808.0;  // 2 to the 63rd
  gt_value value = {GT_FLOATING, {0}};
  if (number >= -limit && number < limit) {
    const double whole = (double)(int64_t)number;
    if (whole <= number && whole >= number) return gt_integer((int64_t)number);
  }
  value.as.floating = number;
  return value;
}

static inline gt_value gt_string(gt_text text) {
  gt_value value = {GT_STRING, {0}};
  value.as.string = text;
  return value;
}

/// An item that is an array itself counts as absent.
static inline gt_value gt_array(const gt_value* items, size_t size) {
  gt_value value = {GT_ARRAY, {0}};
  value.as.array.items = items;
  value.as.array.size = size;
  return value;
}

/// A named value that an event carries.
typedef struct gt_field {
  gt_text name;
  gt_value value;
} gt_field;

/// One observed message. Only the label is required, and an empty name counts as absent. An event
/// refers to its strings and arrays, and does not own them.
typedef struct gt_event {
  gt_text label;
  gt_text from;
  gt_text to;
  gt_text performative;
  /// Further receivers, for a multicast. The event goes to these and to `to`, in any order.
  const gt_text* receivers;
  size_t receiver_count;
  /// Of two with one name, the first counts.
  const gt_field* fields;
  size_t field_count;
} gt_event;

/// Why an event was refused. It is 0 if the event was accepted.
typedef enum gt_reason {
  GT_ACCEPTED,
  /// The event matches a message, but none that may come now.
  GT_UNEXPECTED,
  /// The event's message could come now, but a constraint holds it back.
  GT_LOCKED,
  /// The event matches no message of the protocol.
  GT_UNKNOWN,
  /// A number, a string or a collection would not fit.
  GT_OVERFLOW,
  /// The event's message could come now, but a guard or a `where` does not hold.
  GT_CONDITION,
  /// A deadline passed before the event.
  GT_DEADLINE
} gt_reason;

/// Such as "unexpected".
static inline const char* gt_reason_name(gt_reason reason) {
  static const char* const names[] = {"accepted", "unexpected", "locked",  "unknown",
                                      "overflow", "condition",  "deadline"};
  return (size_t)reason < sizeof names / sizeof *names ? names[reason] : "";
}

/// A time is a count of nanoseconds since any start, within 292 years of it. This one stands for
/// the latest time that a monitor has been given.
#define GT_NO_TIME (INT64_C(-292) * 8766 * 3600 * 1000000000)

// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)
#endif

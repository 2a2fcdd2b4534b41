// A monitor in C behind function pointers, so that a test in C++ can step it. tests/tool/twins.py
// writes one of these for each header. A function that the header lacks is null.
#pragma once
// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "gt/event.h"

/// What a gt_firing has, for a caller that cannot include the runtime of C.
typedef void c_on_firing(void* context, gt_text deadline, uint32_t timeout, int64_t due,
                         int64_t duration, const gt_field* keys, size_t key_count);

typedef struct c_monitor {
  size_t size;
  size_t saved_size;
  void (*init)(void* m, const gt_value* inputs);
  /// These two take the symbol if `event` is null.
  gt_reason (*step)(void* m, const gt_event* event, uint32_t symbol, int64_t now);
  bool (*allows)(const void* m, const gt_event* event, uint32_t symbol, int64_t now);
  bool (*expects)(const void* m, uint32_t symbol);
  bool (*can_end)(const void* m);
  bool (*finished)(const void* m);
  void (*save)(const void* m, uint8_t* saved);
  bool (*restore)(void* m, const uint8_t* saved, size_t size);
  gt_reason (*advance)(void* m, int64_t now, c_on_firing* on_firing, void* context);
  bool (*next_due)(const void* m, int64_t* due);
} c_monitor;

// NOLINTEND(modernize-*, readability-identifier-naming)

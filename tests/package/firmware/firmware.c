// Each kind of header in C, together in one file.
#include "data.h"
#include "plain.h"
#include "timed.h"
#include "timed_data.h"

bool use_all(const gt_event* event, int64_t now);

bool use_all(const gt_event* event, int64_t now) {
  static plain_c_monitor plain;
  static data_c_monitor data;
  static timed_c_monitor timed;
  static timed_data_c_monitor timed_data;
  static uint8_t saved[timed_data_c_saved_size];
  plain_c_init(&plain);
  data_c_init(&data);
  timed_c_init(&timed);
  timed_data_c_init(&timed_data);
  timed_data_c_save(&timed_data, saved);
  return !plain_c_step_event(&plain, event) && !data_c_step_event(&data, event) &&
         !timed_c_step_event(&timed, event, now) &&
         !timed_data_c_step_event(&timed_data, event, now) &&
         timed_data_c_restore(&timed_data, saved, sizeof saved);
}

// The side of c_step.cpp that is written in C. Each function takes a whole trace.
#include "c_step.h"

#include "bids.h"
#include "timed_publications.h"
#include "window.h"

bool c_by_symbols(const uint8_t* symbols, size_t count) {
  window_monitor monitor;
  window_init(&monitor);
  for (size_t i = 0; i < count; ++i) {
    if (window_step(&monitor, (window_symbol)symbols[i]) != GT_ACCEPTED) return false;
  }
  return true;
}

bool c_by_events(const uint8_t* symbols, size_t count, const gt_event* events) {
  window_monitor monitor;
  window_init(&monitor);
  for (size_t i = 0; i < count; ++i) {
    if (window_step_event(&monitor, &events[symbols[i]]) != GT_ACCEPTED) return false;
  }
  return true;
}

bool c_by_bids(const int64_t* amounts, size_t count) {
  bids_monitor monitor;
  bids_init(&monitor);
  for (size_t i = 0; i < count; ++i) {
    if (bids_step_bid(&monitor, amounts[i]) != GT_ACCEPTED) return false;
  }
  return true;
}

bool c_by_keys(const int64_t* ids, size_t count, size_t open_ids) {
  timed_publications_monitor monitor;
  timed_publications_init(&monitor);
  gt_reason reason = timed_publications_step(&monitor, timed_publications_symbol_connect, 0);
  for (size_t i = 0; i < count && reason == GT_ACCEPTED; ++i) {
    const int64_t now = (int64_t)i * 1000;
    reason = i >= open_ids && i % 2 == 0 ? timed_publications_step_puback(&monitor, ids[i], now)
                                         : timed_publications_step_publish(&monitor, ids[i], now);
  }
  return reason == GT_ACCEPTED;
}

// What c_step.c defines. Each function returns whether its monitor accepts the trace.
#pragma once

#include <gt/event.h>

#ifdef __cplusplus
extern "C" {
#endif

bool c_by_symbols(const uint8_t* symbols, size_t count);
bool c_by_events(const uint8_t* symbols, size_t count, const gt_event* events);
bool c_by_bids(const int64_t* amounts, size_t count);
bool c_by_keys(const int64_t* ids, size_t count, size_t open_ids);

#ifdef __cplusplus
}
#endif

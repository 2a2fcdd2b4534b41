// The holes of a header that depend on whether its protocol has data.
#pragma once

#include "backends/cpp/data/data_table.h"
#include "backends/cpp/form.h"

namespace gtc::cpp {

void fill_without_data(Holes& holes, bool is_timed);

/// `table` is null for a lazy monitor. All the actions must have their numbers.
void fill_with_data(Holes& holes, bool is_timed, const DataCode& code, const DataTable* table);

}  // namespace gtc::cpp

// Fills the holes of a header that depend on whether its protocol has data.
#pragma once

#include "backends/cpp/data/data_table.h"
#include "backends/cpp/text_template.h"

namespace gtc::cpp {

void fill_without_data(Holes& holes, bool is_timed);

/// `table` is null for a lazy monitor. Every action must have been numbered in `code` by now.
void fill_with_data(Holes& holes, bool is_timed, const DataCode& code, const DataTable* table);

}  // namespace gtc::cpp

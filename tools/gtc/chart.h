// `--chart FILE`, which several commands have.
#pragma once

#include <string>

#include "compiler/pictures/chart.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

/// Fails the job unless `path` is empty, or its extension names a format.
void check_chart_name(Job& job, const std::string& path);

/// Returns false, having reported why, if the file could not be written.
bool write_chart(Job& job, const std::string& path, Chart chart);

}  // namespace gtc::tool

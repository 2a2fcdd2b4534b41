// Files that the build compiles into gtc, so that it works wherever it is installed.
#pragma once

#include <string_view>

namespace gtc::embedded {

/// The headers of runtime/ that a table monitor needs, each after those that it includes.
extern const std::string_view table_runtime;

/// The files of these names in this folder.
extern const std::string_view table_monitor;
extern const std::string_view reserved_names;
extern const std::string_view global_names;

}  // namespace gtc::embedded

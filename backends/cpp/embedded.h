// Files that the build compiles into gtc, so that it works wherever it is installed.
#pragma once

#include <string_view>

namespace gtc::embedded {

/// The headers of runtime/ that each engine needs, each after those that it includes.
extern const std::string_view table_runtime;
extern const std::string_view lazy_runtime;
/// Their short cuts, for the protocols that allow them.
extern const std::string_view stride_runtime;
extern const std::string_view lane_runtime;
/// What timers add to either.
extern const std::string_view timer_runtime;

/// What data adds to each. The strings of a table monitor come before its API, which holds them.
extern const std::string_view table_data_runtime;
extern const std::string_view lazy_data_runtime;
extern const std::string_view string_runtime;

/// The files of these names in this folder.
extern const std::string_view monitor;
extern const std::string_view table_engine;
extern const std::string_view lazy_engine;
extern const std::string_view untimed;
extern const std::string_view timed;
extern const std::string_view timed_api;
extern const std::string_view timer_conditions;
extern const std::string_view data_api;
extern const std::string_view data_definitions;
extern const std::string_view data_program;
extern const std::string_view table_data;
extern const std::string_view table_data_engine;
extern const std::string_view lazy_data;
extern const std::string_view lazy_vars;
extern const std::string_view skeleton;
extern const std::string_view reserved_names;
extern const std::string_view global_names;

}  // namespace gtc::embedded

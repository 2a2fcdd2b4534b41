// The entry point for reading a log: it detects the format, and runs that format's reader.
#pragma once

#include <cstdint>
#include <string>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// `table`, `csv` and `tsv` all detect the separator. They differ only in how they read an
/// ambiguous quote: see Quotes in table.h.
enum class LogFormat : std::uint8_t {
  unknown,
  json_lines,
  json_array,
  table,
  csv,
  tsv,
  text,
  logfmt,
  xes,
  otlp
};

/// Passes every record to the log's sink. An `unknown` format is detected from the file's first
/// lines and its extension. Throws Failure if the file cannot be a log, or lacks a source that the
/// mapping requires. Unless `records` is empty, it is the pointer of `--records`.
void read_log(Log& log, LogFormat format, const std::string& records = "");

}  // namespace gtc::monitor

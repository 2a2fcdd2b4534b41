// Times as logs write them.
#pragma once

#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/duration.h"
#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {

/// A time is its distance from the Unix epoch.
class TimeReader {
 public:
  /// `format` is that of `--time-format`: strptime's notation, or the unit of a count since the
  /// epoch. If it is empty, a time is RFC 3339 or a count of seconds.
  explicit TimeReader(const std::string& format);

  /// A time without a zone is UTC.
  std::optional<Duration> read(std::string_view text);

  /// Why `read` refused `text`, and what to do.
  std::string explain(std::string_view text) const;

  /// What it has learnt of the year or the date.
  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  std::optional<Duration> read_date(const std::string& text, const std::string& pattern);

  Duration follow_on(Duration time, bool has_date);

  std::string format_;
  /// Of a count, if one is allowed.
  std::optional<double> microseconds_per_unit_;
  /// The one that last fitted comes first.
  std::vector<std::string> patterns_;
  std::istringstream stream_;

  /// For times without a year, or without a date: the last as it was read, and what is added to it.
  std::optional<Duration> previous_;
  Duration turns_{};
  bool is_leap_year_ = false;
};

}  // namespace gtc::monitor

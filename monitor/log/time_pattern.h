// Parses a date and time by a pattern in strptime's notation. This is the only user of the date
// library.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/duration.h"

namespace gtc::monitor {

/// The parts of a time, as its text gives them.
struct WrittenTime {
  /// The year that is given to a time without one. It is a leap year, so every date exists in it.
  static constexpr std::chrono::year default_year{2000};

  /// The first of January if the text has no date.
  std::chrono::year_month_day date;
  Duration time_of_day;
  /// The offset from UTC, if the text gives one.
  std::optional<std::chrono::minutes> offset = {};
  /// The abbreviation of a zone whose offset the text does not tell, such as `CET`.
  std::string zone = {};
};

/// A checked strptime pattern. It either uses every part of a text or does not match it. The date
/// library alone is laxer: it parses some directives and then ignores them, and accepts `04` as a
/// year.
class TimePattern {
 public:
  /// Throws Failure if the pattern has an unknown directive, or one whose value could not be used.
  explicit TimePattern(std::string_view pattern);

  bool has_year() const { return has_year_; }
  bool has_date() const { return has_date_; }

  std::optional<WrittenTime> match(std::string text) const;

 private:
  /// A `%S`, `%z` or `%p` directive. These are parsed here and not by the library, at the place
  /// where the library stops when it is given the pattern `before`.
  struct Stop {
    std::string before;
    char directive;
  };

  bool has_whole_runs(std::string_view text) const;

  /// The pattern for the library, with a space in place of each Stop.
  std::string pattern_;
  std::vector<Stop> stops_;
  /// How many digits each run of numbers without a separator has, such as 8 for `%Y%m%d`.
  std::vector<std::size_t> runs_;
  bool has_year_ = false;
  bool has_date_ = false;
  bool has_day_ = false;
};

}  // namespace gtc::monitor

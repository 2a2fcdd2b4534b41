// Parses the timestamps of a log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/duration.h"
#include "monitor/checkpoint/coding.h"
#include "monitor/log/record.h"
#include "monitor/log/time_pattern.h"

namespace gtc::monitor {

/// Reads the times of one log, in the log's order. A time is a Duration since the Unix epoch.
///
/// It refuses a time that it could only guess at. If the doubt extends to all later times, as when
/// their unit or their day is unknown, it refuses those too.
class TimeReader {
 public:
  /// `format` is that of `--time-format`: strptime's notation, or the unit of a count since the
  /// epoch. If it is empty, a time is ISO 8601 or a count of seconds. Throws Failure if no time
  /// could be read with it.
  explicit TimeReader(const std::string& format);

  /// Parses a time, or returns nothing if it is refused. Times without a zone are taken as UTC.
  std::optional<Duration> read(std::string_view text);

  /// The part of `read` that any thread may do ahead, for the usual times. If the reader then
  /// `takes` the result, `read` would return its time and change nothing.
  std::optional<ParsedTime> parse_ahead(std::string_view text) const;
  bool takes(const ParsedTime& parsed) const {
    return parsed.origin == origin_ && zone_.empty() && fault_ < Fault::no_unit;
  }

  /// Like `read`, for a skipped record, but leaves the reader's state unchanged. Such a time may be
  /// of any kind, so it must not count as the log's first time, or affect the day or year of later
  /// ones.
  std::optional<Duration> read_skipped(std::string_view text);

  /// By how many nanoseconds a text is later than the time that it was read as, from -999 to 999.
  int nanoseconds_past(std::string_view text, Duration time) const;

  /// What the format leaves out, and so must be inferred from the previous time: "date", "year", or
  /// "".
  std::string_view missing_part() const;

  /// Why the last `read` refused `text`, and what to do.
  std::string explain(std::string_view text) const;

  /// Saves what has been inferred from the times so far.
  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  using Origin = TimeOrigin;

  /// Why a time was refused. Checkpoints store these numbers.
  enum class Fault : std::uint8_t {
    none,
    no_match,
    rounded,
    other_origin,
    no_unit,
    no_day,
    no_year
  };

  std::optional<Duration> read_count(Duration count);
  std::optional<Duration> read_date(const WrittenTime& written, const TimePattern& pattern);
  std::optional<Duration> infer_period(Duration time, const WrittenTime& written, bool has_date);
  bool has_same_origin(Origin origin, const std::string& zone);
  std::nullopt_t refuse(Fault fault);
  /// Completes "the first time, which ...", and gives the remedy.
  std::string describe_origin() const;

  std::string format_;
  /// The unit of a time that is a number, if the format allows numbers.
  std::optional<double> microseconds_per_unit_;
  /// The patterns to try, with the one that last matched first.
  std::vector<TimePattern> patterns_;

  /// The origin and the zone of the log's first time.
  Origin origin_ = Origin::none;
  std::string zone_;
  /// Why a time was last refused. `no_unit` and the faults after it also refuse every later time.
  Fault fault_ = Fault::none;

  /// For times without a year or without a date: the previous time as it was written, and the whole
  /// years or days that have passed since the first.
  std::optional<Duration> previous_;
  Duration elapsed_periods_{};
  bool is_leap_year_ = false;
};

}  // namespace gtc::monitor
